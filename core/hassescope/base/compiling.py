"""The decorators of all compiled kernels, and their cache on disk.

This file and references.py reach into numba's internals; pyproject.toml bounds its version.
"""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import parse_assembly
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload

_BASE = Path(__file__).parent

Function = TypeVar("Function", bound=Callable[..., Any])


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that only runs as part of a kernel, and is optimised and translated there.

    numba would do both for every function, with all that it calls, and so again at each level.
    """

    _final_module: Any
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        self.callees, self._linking_libraries = self._linking_libraries, []
        super().finalize()

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        # All that numba looks up is the place for the function's environment.
        names = [each.name for each in self._final_module.global_variables]
        self._final_module = parse_assembly(
            "\n".join(f'@"{name}" = common global ptr null' for name in names if "NumbaEnv" in name)
        )
        super()._finalize_final_module()


class _KernelLibrary(JITCodeLibrary):  # type: ignore[misc]
    _linking_libraries: list[Any]

    def finalize(self) -> None:
        """Each part is linked in once, after its callers. Before them it would be dropped."""
        order: dict[Any, None] = {}

        def visit(libraries: list[Any]) -> None:
            for each in (each for each in libraries if each not in order):
                visit(getattr(each, "callees", []))
                order[each] = None

        visit(self._linking_libraries)
        self._linking_libraries = [*reversed(order)]
        super().finalize()


class _KernelCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()
        return super().define_pipelines()


_IDLE_PASSES = {"inline_closure_likes", "nopython_rewrites", "inline_overloads"}
"""They serve closures, array expressions and inlining by numba, which no part uses."""


class _PartCompiler(Compiler):  # type: ignore[misc]
    def define_pipelines(self) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), "part")
        [pipeline] = super().define_pipelines()
        pipeline.passes = [each for each in pipeline.passes if each[0].name() not in _IDLE_PASSES]
        pipeline.finalize()
        return [pipeline]


_PART = {"no_cpython_wrapper": True, "_nrt": False, "pipeline_class": _PartCompiler}


def kernel(function: Function, allocates: bool = True) -> Function:
    """Compile a function that Python calls. It is cached, and lets other threads run."""
    compiled = _compiled(function, nogil=True, _nrt=allocates, pipeline_class=_KernelCompiler)
    with suppress(RuntimeError):  # No folder is writable: compile in every process.
        compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def subkernel(function: Function) -> Function:
    """Compile a function that only kernels call, and that allocates no array.

    Without reference counts, passing a named tuple of arrays is free; with them it costs two
    atomic operations an array. Without a wrapper for Python, it also compiles faster.
    """
    return cast(Function, _compiled(function, forceinline=False, **_PART))


def inlined(function: Function) -> Function:
    """A subkernel merged into its caller, where even passing its arguments would cost too much."""
    return cast(Function, _compiled(function, forceinline=True, **_PART))


def summing(function: Function) -> Function:
    """A subkernel that may add floats in any order, so that its sums vectorise."""
    return cast(Function, _compiled(function, fastmath={"reassoc", "contract"}, **_PART))


def implements(
    interface: Callable[..., Any], kind: type, *, inline: bool = False
) -> Callable[[Function], Function]:
    """Let kernels call this function as `interface`, when the first argument is of this kind.

    Only the kinds that a run uses are compiled. `inline` is as `inlined`, and slow to compile.
    """

    def decorate(function: Function) -> Function:
        options = {"error_model": "numpy", "forceinline": inline, "no_cfunc_wrapper": True, **_PART}
        overload(interface, options, strict=False)(
            lambda *types: function if types[0].instance_class is kind else None
        )
        return function

    return decorate


def _compiled(function: Callable[..., Any], **options: object) -> Any:
    compiled = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    # Otherwise each constant that a caller passes gets a compilation of its own.
    template = compiled.get_call_template
    compiled.get_call_template = lambda types, named: template(
        tuple(map(numba.types.unliteral, types)), named
    )
    return compiled


@cache
def _digest_of_sources(stage: Path) -> str:
    """A stage's kernels may use those of that stage and of this folder, and their constants."""
    sources = (file.read_bytes() for file in sorted({*stage.rglob("*.py"), *_BASE.glob("*.py")}))
    return hashlib.sha256(b"".join(each for each in sources if _is_compiled(each))).hexdigest()


def _is_compiled(source: bytes) -> bool:
    return b"base.compiling import" in source or b"from numba" in source


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's own key misses an edit to a callee in another file, and would run the old code."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        folder = Path(inspect.getfile(function)).parent
        stage = next((each for each in folder.parents if each.parent == _BASE.parent), folder)
        self._cache_file = _CacheFiles(
            self.cache_path, self._impl.filename_base, _digest_of_sources(stage)
        )


class _CacheFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A file that is damaged, or left from other sources, counts as absent."""

    def _load_index(self) -> Any:
        with suppress(Exception):
            return super()._load_index()
        return {}

    def load(self, key: Any) -> Any:
        with suppress(Exception):
            owner, code = super().load(key)
            return code if owner == (self._source_stamp, key) else None

    def save(self, key: Any, code: Any) -> None:
        # The index is written first, so after an interruption it may point to older code.
        with suppress(OSError):
            super().save(key, ((self._source_stamp, key), code))
