"""Cuts and their comparison as lines of plain text."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hassescope.base.formatting import counted
from hassescope.model.conditions import format_value
from hassescope_explorer.cli.columns import table
from hassescope_explorer.session.wording import VALUES

if TYPE_CHECKING:
    from hassescope.classification.comparison import Comparison
    from hassescope.discretization import Cuts


def cuts(made: "Cuts") -> Iterator[str]:
    columns = made.printed()
    width = max(map(len, columns), default=0)
    for name, values in columns.items():
        yield f"{name:{width}}  {', '.join(map(format_value, values)) or '–'}"
    yield ""
    yield f"{VALUES[made.mode]}: {counted(made.count(), 'cut')}. {made.reason}"


def comparison(compared: "Comparison") -> Iterator[str]:
    yield from table(
        [
            {
                "cuts": "–" if method.cuts is None else f"{method.cuts:,}",
                "concepts": method.concepts_text or "–",
                "accuracy": f"{method.accuracy:.1%}",
                "spread": f"±{method.spread:.1%}",
                "seconds": f"{method.seconds:.2f}",
                "method": name,
            }
            for name, method in compared.methods.items()
        ]
    )
    yield ""
    yield f"{compared.folds} folds. Always naming the commonest class: {compared.majority:.1%}."
    yield compared.verdict
