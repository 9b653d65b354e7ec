"""Named tuples that kernels pass by address.

numba passes a tuple as all the fields of all its arrays, which for a search are several hundred.
Writing that out for each call would make the first compilation a third longer.
"""

from typing import Any, TypeVar
from zlib import crc32

from llvmlite import ir
from numba.core import cgutils
from numba.core.types import Type
from numba.core.types.containers import NamedTuple
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Kind = TypeVar("Kind", bound=type)


def by_reference(kind: Kind) -> Kind:
    """Kernels can read the fields of such a tuple by name, but not make or unpack one."""

    def type_of(value: Any, context: Any) -> Any:
        fields = [typeof_impl(each, context) for each in value]
        return _Reference(NamedTuple(fields, kind))

    typeof_impl.register(kind)(type_of)
    return kind


class _Reference(Type):
    def __init__(self, target: Any) -> None:
        self.target, self.instance_class = target, target.instance_class
        super().__init__(f"&{target}")

    @property
    def mangling_args(self) -> Any:
        return self.instance_class.__name__, (crc32(self.name.encode()),)


@register_model(_Reference)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: _Reference) -> None:
        super().__init__(manager, reference, cgutils.voidptr_t)


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        return dict(zip(reference.target.fields, reference.target, strict=True)).get(name)


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _read_field(context: Any, builder: Any, reference: _Reference, address: Any, name: str) -> Any:
    target, place = reference.target, reference.target.fields.index(name)
    fields = builder.bitcast(address, context.get_value_type(target).as_pointer())
    field = builder.load(cgutils.gep_inbounds(builder, fields, 0, place))
    # Otherwise each store into an array might have changed it, and no loop would vectorise.
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    if context.enable_nrt:
        context.nrt.incref(builder, target[place], field)
    return field


@unbox(_Reference)  # type: ignore[untyped-decorator]
def _from_python(reference: _Reference, value: Any, call: Any) -> Any:
    builder, fields = call.builder, call.unbox(reference.target, value)
    address = builder.bitcast(cgutils.alloca_once_value(builder, fields.value), cgutils.voidptr_t)
    # An empty statement hands the address on, so that no field is read before it is written.
    passing = ir.FunctionType(cgutils.voidptr_t, [cgutils.voidptr_t])
    address = builder.asm(passing, "", "=r,0,~{memory}", [address], side_effect=True)

    def clean_up() -> None:
        if call.context.enable_nrt:
            call.context.nrt.decref(builder, reference.target, fields.value)
        if fields.cleanup:
            fields.cleanup()

    return NativeValue(address, fields.is_error, clean_up)
