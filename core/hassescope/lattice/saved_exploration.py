"""An exploration as a JSON file: its start and its answers, all by name.

The file has a schema of its own, so that the classes in memory are free to change. Opening it
gives the answers again, which checks each of them.
"""

import os
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from hassescope.base.errors import InputError
from hassescope.base.writing import write_file
from hassescope.lattice.exploration import Exploration
from hassescope.lattice.rules import arrow, sides_of
from hassescope.model.context import Context, check_size

VERSION = 1


class _Header(msgspec.Struct):
    format: Literal["hassescope-exploration"]
    version: int


class _Object(msgspec.Struct, omit_defaults=True):
    name: str
    attributes: list[str]
    unknown: list[str] = []


class _Implication(msgspec.Struct):
    premise: list[str]
    conclusion: list[str]


class _Answer(_Implication):
    counterexample: _Object | None


class _File(_Header):
    attributes: list[str]
    objects: list[_Object]
    background: list[_Implication]
    answers: list[_Answer]


def save_exploration(exploration: Exploration, path: str | os.PathLike[str] | None = None) -> bytes:
    """The file's content. With a path, it is also written there."""
    origin = exploration.origin
    names = np.array(origin.attribute_names, object)
    objects = [
        _Object(str(name), names[certain].tolist(), names[possible & ~certain].tolist())
        for name, certain, possible in zip(*exploration.given, strict=True)
    ]
    counterexamples = iter(objects[origin.n_objects :])
    file = _File(
        "hassescope-exploration",
        VERSION,
        names.tolist(),
        objects[: origin.n_objects],
        [_Implication(*sides_of(each)) for each in exploration.background],
        [
            _Answer(*sides_of(question), None if name is None else next(counterexamples))
            for question, name in exploration.answers
        ],
    )
    content = msgspec.json.format(msgspec.json.encode(file)) + b"\n"
    if path is not None:
        write_file(path, content)
    return content


def open_exploration(source: bytes | str | os.PathLike[str]) -> Exploration:
    """An exploration as it was saved, from a file or from its content."""
    file = _decoded(source if isinstance(source, bytes) else Path(source).read_bytes())
    exploration = Exploration.start(
        _origin(file), [(each.premise, each.conclusion) for each in file.background]
    )
    for number, answer in enumerate(file.answers, 1):
        question, example = exploration.question, answer.counterexample
        if question is None or sides_of(question) != (answer.premise, answer.conclusion):
            raise InputError(
                f"Answer {number} of the file is to {arrow(answer.premise, answer.conclusion)}, "
                "which is not the question at that point."
            )
        if example is None:
            exploration = exploration.accept()
        else:
            exploration = exploration.refute(example.name, example.attributes, example.unknown)
    return exploration


def _decoded(content: bytes) -> _File:
    try:
        if msgspec.json.decode(content, type=_Header).version > VERSION:
            raise InputError("A newer Hassescope saved this exploration. Upgrade to open it.")
        return msgspec.json.decode(content, type=_File)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"This is not a saved exploration: {error}.") from None


def _origin(file: _File) -> Context:
    check_size(len(file.objects), len(file.attributes))
    cells = np.zeros((len(file.objects), len(file.attributes)), np.bool_)
    names = [each.name for each in file.objects]
    blank = Context.from_cells(cells, names, file.attributes)
    for row, each in zip(cells, file.objects, strict=True):
        if each.unknown:
            raise InputError(f"Only a counterexample may have unknown cells, not {each.name!r}.")
        row[blank.numbers(each.attributes)] = True
    return Context.from_cells(cells, names, file.attributes)
