"""The pages. Each is a folder whose `page.show` is imported when the page is first opened."""

from importlib import import_module

import streamlit as st

PAGES = {
    "data": ("table", "See how each column was read, and correct it."),
    "cuts": ("content_cut", "See and edit where the numeric columns are cut."),
    "search": ("play_circle", "Run the search for unusual groups of rows, and watch it work."),
    "explore": ("hub", "Read, test and export the subgroups beside their Hasse diagram."),
    "learn": ("school", "Learn concepts, stability and SD-SOFIA on a small cross table."),
}


def page(name: str) -> st.Page:
    """The page of that name, as `st.page_link` and `st.switch_page` take it."""
    icon, purpose = PAGES[name]
    return st.Page(
        lambda: import_module(f"{__name__}.{name}.page").show(),
        title=name.capitalize(),
        icon=f":material/{icon}:",
        url_path=name,
        default=name == "search",
        help=purpose,
    )
