import pytest

from hassescope.model.settings import Settings
from hassescope.reading import Upload, load_table


@pytest.fixture
def load():
    """`load("a,b\\n1,2", name="table.csv", **settings)` types a file's text or bytes."""

    def load_text(content, name="table.csv", **settings):
        data = content.encode() if isinstance(content, str) else content
        return load_table(Upload(name, data), Settings().replace(**settings))

    return load_text


@pytest.fixture
def column(load):
    """`column(["1", "2"], name="x", **settings)` is the table with these cells under a header."""

    def load_cells(cells, name="x", **settings):
        rows = "".join(f'"{cell}";{"ab"[at % 2]}\n' for at, cell in enumerate(cells))
        return load(f"{name};y\n{rows}", header_row=1, separator=";", **settings)

    return load_cells
