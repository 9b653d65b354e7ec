"""Small tables of figures that have been put in words."""

from collections.abc import Iterable, Mapping

import pandas as pd
import streamlit as st

from hassescope_explorer.session.text import literal


def show_table(rows: Iterable[Mapping[str, str]]) -> None:
    """Unlike `st.dataframe`, it wraps long rules. The keys head the columns."""
    frame = pd.DataFrame(list(rows)).map(literal).rename(columns=literal)
    st.table(frame, border="horizontal", hide_index=True)
