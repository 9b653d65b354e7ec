"""The χ² cuts in the order in which they were made."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.base.formatting import format_number
from hassescope.discretization import Study
from hassescope.discretization.cuts import Origin
from hassescope.discretization.study import Judged
from hassescope.model.conditions import Condition, describe
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.pages.cuts import charts as cuts_charts
from hassescope_explorer.pages.cuts.choices import Choices, by_interest
from hassescope_explorer.session import state
from hassescope_explorer.session.text import literal
from hassescope_explorer.session.workspace import Workspace

HEIGHT = 370
WHY = {
    "global": "No interval of any column has a better cut.",
    "local": "No other cell has a better cut.",
    "linear-local": "Of the cells' proposals, it gains most over all unfinished cells together.",
}


@dataclass
class Slider:
    step: int = 0
    """Counted from 0. One past the last step stands for the end."""


def show_steps(workspace: Workspace, study: Study, choices: Choices) -> None:
    steps = study.cuts.steps
    slider = workspace.page_state(Slider, study)
    go_to = partial(setattr, slider, "step")
    if steps:
        _show_slider(slider, len(steps))
    judged = study.judged(slider.step) if slider.step < len(steps) else None
    with st.container(height=78, border=False):
        st.markdown(_story(study, slider.step, judged) if judged else _ending(study))
    left, right = st.columns([1.4, 1], gap="medium")
    with left:
        across, up = _show_axes(study, choices, slider.step, judged)
        figure = cuts_charts.grid(study, across, up, slider.step, judged)
        show_chart(figure, "cuts-grid", height=HEIGHT, alt="The rows in the grid of the cuts")
    with right:
        if judged:
            figure = cuts_charts.gain_curve(study, steps[slider.step], judged.curve)
            show_chart(figure, "cuts-curve", height=250, alt="The χ² of each possible cut")
        if steps:
            show_chart(
                cuts_charts.gains(study, slider.step),
                "cuts-gains",
                height=160 if judged else 420,
                alt="The χ² of each step. A click goes to that step.",
                on_click=lambda point: go_to(point["index"]),
            )


def _show_slider(slider: Slider, count: int) -> None:
    go_to = partial(setattr, slider, "step")
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        for label, icon, step, purpose in (
            ("Back", "left", slider.step - 1, "Go to the cut before."),
            ("Next", "right", slider.step + 1, "Go to the next cut."),
        ):
            possible = 0 <= step <= count
            st.button(
                label,
                icon=f":material/chevron_{icon}:",
                on_click=partial(go_to, step),
                help=purpose if possible else "There is no further step.",
                disabled=not possible,
            )
        st.select_slider(
            "Step",
            range(count + 1),
            format_func=lambda step: f"Step {step + 1:,}" if step < count else "End",
            label_visibility="collapsed",
            help="The cuts in the order in which they were made.",
            **state.bound_to(slider, "step", "cuts-step"),
        )


def _story(study: Study, number: int, judged: Judged) -> str:
    step, mode = study.cuts.steps[number], study.cuts.mode
    cut = Condition(step.column, "<=", study.table.to_value(step.column, step.cut))
    place = "interval" if mode == "global" else "cell"
    rows = f"The {place} *{literal(describe(judged.conditions))}*"
    return (
        f"{rows if judged.conditions else 'The whole table'} proposes **{literal(cut)}**, with "
        f"χ² = {format_number(step.gain)} on its {step.size:,} rows. {WHY[mode]}"
    )


def _ending(study: Study) -> str:
    cuts = study.cuts
    if cuts.mode == "quantile":
        return f"{cuts.reason} The χ² modes make their cuts step by step."
    kinds: dict[Origin, str] = {"alone": "best cut as a rule alone", "quantile": "quantile cut"}
    more = [f"{n:,} × {kind}" for origin, kind in kinds.items() if (n := cuts.count(origin))]
    added = f" Added after that: {', '.join(more)}." if more else ""
    return f"**It stopped after {len(cuts.steps):,} χ² cuts.** {cuts.reason}{added}"


def _show_axes(study: Study, choices: Choices, step: int, judged: Judged | None) -> tuple[str, str]:
    """Unless they are chosen: the column that is cut now, and the last other one that was."""
    names = list(study.cuts)
    for field in ("across", "up"):
        if getattr(choices, field) not in names:
            setattr(choices, field, None)
    likely = by_interest(study)
    if judged:
        likely = [each.column for each in study.cuts.steps[step::-1]] + likely
    across = choices.across or likely[0]
    up = choices.up or next((name for name in likely if name != across), across)
    for place, field, name in zip(st.columns(2), ("across", "up"), (across, up), strict=True):
        place.selectbox(
            field.capitalize(),
            names,
            index=None,
            placeholder=f"{field.capitalize()}: {name}",
            label_visibility="collapsed",
            help="A column for this axis. Without one, it follows the steps.",
            **choices.bound(field),
        )
    return across, up
