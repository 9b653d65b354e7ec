"""Some rows of the table, as the user's file has them, on request."""

import streamlit as st

from hassescope.base.bits import Bools
from hassescope.model.table import Table
from hassescope.sharing.downloads import own_rows

_MOST_CELLS = 20_000


def show_rows(table: Table, mask: Bools, key: str) -> None:
    size = int(mask.sum())
    unfolded = st.expander(f"The {size:,} rows", key=key, on_change="rerun")
    if unfolded.open:
        most = max(_MOST_CELLS // len(table.columns), 10)
        rows = own_rows(table, mask.nonzero()[0][:most])
        unfolded.dataframe(rows.astype("str"), hide_index=True, placeholder="")
        if size > most:
            unfolded.caption(f"The first {most:,} are shown. “Hand on” downloads all of them.")
