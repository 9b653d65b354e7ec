"""One row's way through the lattice to its class."""

import numpy as np
import pandas as pd
import streamlit as st

from hassescope.base.formatting import clipped, percent
from hassescope.classification.explanation import Explanation, explain_row
from hassescope.classification.navigation import PATHS
from hassescope.discretization import Study
from hassescope.drawing import Shading
from hassescope.reading.types.cells import as_text
from hassescope.sharing.downloads import own_rows
from hassescope_explorer.components.concept import show_concept
from hassescope_explorer.components.diagram import show_lattice
from hassescope_explorer.pages.cuts.choices import Choices
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.workspace import Workspace

_MOST_CELLS = 12


def show_classify(workspace: Workspace, study: Study, choices: Choices) -> None:
    rows = len(study.table.cells)
    choices.row = min(choices.row, rows)
    row, paths = choices.row - 1, PATHS if choices.voting else 1
    with st.container(horizontal=True, vertical_alignment="center"):
        st.number_input(
            "Row",
            1,
            rows,
            help="Counted from 1, as on the Data page. It is classified by all other rows, or "
            "those of other units. The cuts were made with it, though.",
            width=130,
            **choices.bound("row"),
        )
        cells = st.container(width="stretch")
    left, right = st.columns([1, 1.4], gap="medium")
    found = workspace.stage(
        "explanation", (study, row, paths), lambda _: explain_row(study, row, paths)
    )
    cells.caption(_cells(study, found))
    with left.container(gap="xsmall"):
        st.markdown(_answer(study, found))
        st.toggle(
            f"Vote of {PATHS} paths",
            help="A lattice has many ways to a row. Off, only the first is taken.",
            **choices.bound("voting"),
        )
        chosen = _show_paths(study, found, f"cuts-paths-{row}-{paths}")
    answer = found.shares.argmax()
    rates = found.masses[:, answer] / found.masses.sum(axis=1)
    shading = Shading(f"Share of {_class_name(study, int(answer))}", rates, rates[0], percent)
    with right:
        selected = show_lattice(
            found.lattice,
            "explanation",
            highlight=found.trail(chosen),
            marks={nodes[-1]: str(n) for n, nodes in reversed([*enumerate(found.nodes, 1)])},
            names=found.step_names(),
            shadings=[shading],
            caption="those on the paths",
            width=580,
            height=470,
        )
    if selected:
        show_concept(found.lattice.context, selected, "explanation")


def _cells(study: Study, found: Explanation) -> str:
    """Its cells as the file has them, first those that the paths ask for."""
    attributes = found.lattice.context.attributes
    asked = [attributes[step].conditions[0].column for p in found.paths for step in p.attributes]
    cells = own_rows(found.row, np.arange(1)).iloc[0].dropna()
    names = [name for name in dict.fromkeys([*asked, *study.table.columns]) if name in cells]
    shown = [
        f"{literal(name)} **{literal(clipped(as_text(cells[name]), 30) or '–')}**"
        for name in names[:_MOST_CELLS]
    ]
    more = [f"and {len(names) - _MOST_CELLS:,} more"] * (len(names) > _MOST_CELLS)
    return " · ".join(shown + more)


def _answer(study: Study, found: Explanation) -> str:
    names, shares = study.classes.names, found.shares
    answer, truth = int(shares.argmax()), found.truth
    if truth is None and found.row.frame[study.settings.target].isna().all():
        outcome = f"The row has no value for {literal(study.settings.target)}."
    elif truth is None:
        outcome = f"The row itself stands for nobody: its {_weighing(study)} is 0 or missing."
    else:
        outcome = (
            "That is right." if answer == truth else f"In truth it is {literal(names[truth])}."
        )
    name = literal(_class_name(study, answer))
    return f"**{name}** gets {percent(shares[answer])} of the vote. {outcome}"


def _class_name(study: Study, label: int) -> str:
    name, target = study.classes.names[label], study.settings.target
    return name if f"{target} " in name else f"{target} = {name}"


def _weighing(study: Study) -> str:
    kinds = {"count": study.whole.counts, "weight": study.whole.weights}
    return " or ".join(kind for kind, amounts in kinds.items() if amounts is not None)


def _show_paths(study: Study, found: Explanation, key: str) -> int:
    """List the paths, and return the one that is lit in the diagram."""
    target = study.settings.target
    frame = pd.DataFrame(
        {
            "Path": number,
            "Rows": f"{path.counts[path.votes.argmax()]:,} of {path.counts.sum():,}",
            "Ends on": study.classes.names[path.votes.argmax()].removeprefix(f"{target} = "),
        }
        for number, path in enumerate(found.paths, 1)
    )
    table = st.dataframe(
        frame,
        key=key,
        hide_index=True,
        row_height=28,
        on_select="rerun",
        selection_mode="single-row-required",
    )
    chosen = int(next(iter(table.selection.rows), 0))
    steps = found.lattice.context.names(found.paths[chosen].attributes)
    steps = [step.replace(" ", "\N{NO-BREAK SPACE}") for step in steps]
    st.caption(" → ".join([f"Path {chosen + 1}: all rows", *map(literal, steps)]))
    return chosen
