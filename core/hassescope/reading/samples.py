"""The data sets that ship with Hassescope. `sample_data/samples.toml` describes them."""

import tomllib
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from hassescope.base.errors import InputError, suggestion
from hassescope.model.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

_FOLDER = Path(str(files("hassescope_samples")))


class Sample(msgspec.Struct, frozen=True, dict=True):
    file: str
    title: str
    description: str
    credit: str
    settings: Settings = Settings()
    """Good ones to start with."""

    @cached_property
    def path(self) -> Path:
        return _FOLDER / self.file

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def is_context(self) -> bool:
        return self.path.suffix == ".cxt"


_LISTED = tomllib.loads((_FOLDER / "samples.toml").read_text("utf-8"))["sample"]
SAMPLES = {sample.name: sample for sample in msgspec.convert(_LISTED, list[Sample])}
OPENING_SAMPLE = SAMPLES["titanic"]
"""Anyone can read it, it has numbers to cut, and θ rises under its settings."""


def sample_path(name: str) -> Path:
    if name not in SAMPLES:
        raise InputError(f"There is no sample {name!r}. {suggestion(name, SAMPLES)}")
    return SAMPLES[name].path


def load_sample(name: str) -> "pd.DataFrame":
    """A sample as `read_table` reads it."""
    from hassescope.reading import read_table  # Listing the samples needs no pandas.

    return read_table(sample_path(name))
