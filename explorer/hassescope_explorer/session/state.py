"""Which workspace belongs to this tab, and widgets that stay in step with it.

Streamlit's session ends with a reload, so the workspaces are kept here and named in the address.
"""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from hassescope_explorer.session.workspace import Workspace

STOP_AFTER = 15.0
"""The seconds after which the jobs of a closed tab are stopped."""
FORGET_AFTER = 3600.0


@dataclass
class Tab:
    workspace: Workspace
    session: str
    seen: float = field(default_factory=time.monotonic)

    @property
    def is_open(self) -> bool:
        return runtime.exists() and runtime.get_instance().is_active_session(self.session)


_tabs: dict[str, Tab] = {}
_claiming = threading.Lock()


def current() -> Workspace:
    """This tab's workspace."""
    workspace: Workspace = st.session_state["workspace"]
    return workspace


def attach(first: Workspace) -> Workspace:
    """Find this tab's workspace again after a reload, or copy that of a duplicated tab.

    A new tab gets a copy of `first`.
    """
    context = get_script_run_ctx()
    session = context.session_id if context else ""
    name = st.session_state.get("tab") or st.query_params.get("tab", "")
    with _claiming:
        tab = _tabs.get(name)
        if tab is None or (tab.session != session and tab.is_open):
            original = tab.workspace if tab else first
            name, tab = secrets.token_urlsafe(9), Tab(original.duplicate(), session)
            _tabs[name] = tab
        tab.session, tab.seen = session, time.monotonic()
    st.session_state["tab"], st.session_state["workspace"] = name, tab.workspace
    if st.query_params.get("tab") != name:
        st.query_params["tab"] = name
    return tab.workspace


def stop_all_tabs() -> None:
    for tab in list(_tabs.values()):
        tab.workspace.stop_all()


def tend_closed_tabs() -> None:
    """Stop the work of tabs that have been closed, and after a while free their memory."""
    now = time.monotonic()
    with _claiming:
        for name, tab in list(_tabs.items()):
            if tab.is_open:
                tab.seen = now
            if now - tab.seen > STOP_AFTER:
                tab.workspace.stop_all()
            if now - tab.seen > FORGET_AFTER:
                del _tabs[name]


def controlled(
    key: str, value: object, on_change: Callable[[Any], object], *, in_popover: bool = False
) -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and hands the user's new one to `on_change`.

    The widget then has no state of its own, so nothing is lost when it leaves the screen.
    In a closed popover it would miss a change from elsewhere, and later send its old value back,
    so there each such change makes a new widget.
    """
    if in_popover:
        keys = st.session_state.setdefault("popover keys", {})
        if st.session_state.get(keys.setdefault(key, key), value) != value:
            keys[key] += "+"
        key = keys[key]
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}


def bound(setting: str, *, in_popover: bool = False) -> dict[str, Any]:
    """Keywords for a widget that edits one setting: `st.toggle("…", **bound("diverse"))`."""
    workspace = current()
    value = getattr(workspace.settings, setting)
    return controlled(
        setting, value, lambda new: workspace.change(**{setting: new}), in_popover=in_popover
    )
