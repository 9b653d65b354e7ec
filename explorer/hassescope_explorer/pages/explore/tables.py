"""Small tables of figures, with their columns named in plain words."""

from typing import Any

import pandas as pd
import streamlit as st

from hassescope.discovery.evidence import format_p
from hassescope.model.questions import Question


def show_table(frame: pd.DataFrame, question: Question, **more_columns: Any) -> None:
    """Columns named as the fields of `Figures` or of `Check` need no more said of them."""
    number = st.column_config.NumberColumn
    level = "%.4g"
    if not question.target.is_numeric:
        rates = frame.columns.intersection(["level", "rest"])
        frame, level = (
            frame.assign(**{name: frame[name].astype(float) * 100 for name in rates}),
            "%.1f%%",
        )
    if "p_value" in frame:
        frame = frame.assign(p_value=frame["p_value"].map(format_p, na_action="ignore"))
    name = question.figure_name
    columns: dict[str, Any] = {
        "rule": st.column_config.TextColumn("Rule", width=480),
        "size": number("Rows", format="localized"),
        "level": number(name.capitalize(), format=level),
        "rest": number("In the rest", format=level, help=f"The {name} in all other rows."),
        "quality": number("Quality", format="%.4g"),
        "p_value": st.column_config.TextColumn("p-value", help="Corrected for all rules (Holm)."),
    }
    st.dataframe(frame, hide_index=True, column_config=columns | more_columns, placeholder="–")
