"""The panel that shows the list from three sides. A click in any chart selects a subgroup."""

import streamlit as st

from hassescope.discovery import inspection
from hassescope.discovery.result import Discovery
from hassescope_explorer.components.chart import Point, show_chart
from hassescope_explorer.pages.explore import charts
from hassescope_explorer.session import state

_MOST_OVERLAPS = 30
_HEIGHT = 260


def show(discovery: Discovery, selected: tuple[int, ...]) -> None:
    subgroups, problem = discovery.subgroups, discovery.problem
    if not subgroups:
        st.caption("The search found no subgroup to compare.")
        return

    def select(point: Point) -> None:
        if point["trace"] in (0, 1) and point.get("customdata") is not None:
            chosen = (*subgroups, *discovery.front)[point["customdata"]]
            state.current().selection = (chosen.intent,)

    roc, overlaps = state.current().stage(
        "comparison",
        (problem,),
        lambda _: (
            inspection.roc_points(problem, subgroups),
            inspection.overlaps(problem, subgroups[:_MOST_OVERLAPS]),
        ),
    )
    columns = st.columns(2 if roc is None else 3)
    with columns[0]:
        st.markdown(
            "**Quality against stability**",
            help="The line joins the best subgroup at each stability Δ. Below the threshold θ, "
            "in the shade, nothing is proven.",
        )
        figure = charts.front(discovery, selected)
        show_chart(figure, "list-front", height=_HEIGHT, alt="The front", on_click=select)
    if roc is not None:
        with columns[1]:
            st.markdown(
                "**ROC space**", help="The further from the diagonal, the more unusual the rows."
            )
            figure = charts.roc(subgroups, roc, selected)
            show_chart(figure, "roc", height=_HEIGHT, alt="ROC space", on_click=select)
    with columns[-1]:
        st.markdown("**Overlaps**", help="The rows in both subgroups over the rows in either.")
        figure = charts.overlaps(overlaps)
        show_chart(figure, "overlaps", height=_HEIGHT, alt="Overlaps", on_click=select)
    st.caption("Numbers are ranks in the list. Click a point or a row of squares to select it.")
