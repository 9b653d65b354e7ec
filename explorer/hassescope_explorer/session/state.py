"""Which workspace belongs to this tab, and widgets that stay in step with it.

Streamlit's session ends with a reload, so the workspaces are kept here and named in the address.
"""

import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from hassescope.reading import Upload
from hassescope_explorer.session import runtime
from hassescope_explorer.session.store import Held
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
        return runtime.is_connected(self.session)


@dataclass
class Widget:
    key: str
    value: object
    """What the browser is known to hold."""
    on_change: Callable[[Any], object]
    """Kept here, as Streamlit holds the callbacks of old widgets, with the tables in them."""
    renewals: int = 0

    @property
    def identity(self) -> str:
        """Streamlit trims a key to make its CSS class, so all renewals have the same one."""
        return self.key + " " * (self.renewals % 64)

    def hand_on(self, identity: str) -> None:
        if identity == self.identity:
            acting()
            self.value = st.session_state[identity]
            self.on_change(self.value)

    def hand_on_if_new(self, identity: str) -> None:
        """On the way to another page, Streamlit may report a widget that no one has touched."""
        if identity == self.identity and st.session_state[identity] != self.value:
            self.hand_on(identity)


@dataclass
class Screen:
    """What lasts as long as the browser's connection: all that `st.session_state` holds of ours."""

    tab: str
    workspace: Workspace
    widgets: dict[str, Widget] = field(default_factory=dict)
    page: str = ""
    has_complaint: bool = False
    """Whether the workspace's complaint has been shown."""


_tabs: dict[str, Tab] = {}
_claiming = threading.Lock()


def current() -> Workspace:
    """This tab's workspace."""
    return _screen().workspace


def attach(first: Workspace) -> Workspace:
    """Find this tab's workspace again after a reload, or copy that of a duplicated tab.

    A new tab gets a copy of `first`.
    """
    session = runtime.session_id() or ""
    screen: Screen | None = st.session_state.get("screen")
    name = screen.tab if screen else st.query_params.get("tab", "")
    with _claiming:
        tab = _tabs.get(name)
        if tab is None or (tab.session != session and tab.is_open):
            workspace = (tab.workspace if tab else first).duplicate()
            if name and tab is None:
                workspace.notice = "This tab was away for over an hour, so it has started afresh."
            name = add_tab(workspace)
            tab = _tabs[name]
        tab.session, tab.seen = session, time.monotonic()
    if screen is None or screen.tab != name:
        st.session_state["screen"] = Screen(name, tab.workspace)
    if st.query_params.get("tab") != name:
        st.query_params["tab"] = name
    return tab.workspace


def add_tab(workspace: Workspace) -> str:
    """The name under which a browser tab can claim this workspace."""
    name = secrets.token_urlsafe(9)
    _tabs[name] = Tab(workspace, session="")
    return name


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


def drawing(page: str) -> None:
    """Note that this page is being drawn, with the workspace's complaint if there is one."""
    screen = _screen()
    if page != screen.page:
        acting()
    screen.page, screen.has_complaint = page, screen.workspace.complaint is not None


def acting() -> None:
    """Note that the user goes on, which ends a complaint that was shown. A refused file waits."""
    screen = _screen()
    if screen.has_complaint and not screen.workspace.pending:
        screen.workspace.complaint = None
    screen.has_complaint = False


def controlled(key: str, value: object, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and hands the user's new one to `on_change`.

    The widget then has no state of its own, so nothing is lost when it leaves the screen.

    With each click the browser sends the values of all widgets, and one that has not yet heard of
    a change from elsewhere would seem to undo it. So each such change makes a new widget.

    A click also sends what was typed before it. So `on_change` reads the state as it is then, and
    does not hold on to values of the drawing.
    """
    widget = _screen().widgets.setdefault(key, Widget(key, value, on_change))
    widget.on_change = on_change
    if widget.value != value:
        widget.value = value
        widget.renewals += 1
    st.session_state[widget.identity] = value
    return {"key": widget.identity, "on_change": partial(widget.hand_on_if_new, widget.identity)}


def bound(setting: str) -> dict[str, Any]:
    """Keywords for a widget that edits one setting: `st.toggle("…", **bound("diverse"))`."""
    workspace = current()
    value = getattr(workspace.settings, setting)
    return controlled(setting, value, lambda new: workspace.change(**{setting: new}))


def bound_to(page_state: object, name: str, key: str) -> dict[str, Any]:
    """Keywords for a widget that edits one field of a page's state."""
    return controlled(key, getattr(page_state, name), partial(setattr, page_state, name))


def holding(choice: Held[Any]) -> dict[str, Any]:
    """Keywords for the widget of one choice."""
    return controlled(choice.key, choice.value, choice.set)


def once(key: str, action: Callable[[], object]) -> dict[str, Any]:
    """Keywords for a button that answers what is on the page: one press counts for each drawing."""
    widget = _screen().widgets.setdefault(key, Widget(key, None, lambda _: None))
    widget.on_change, identity = lambda _: action(), widget.identity

    def press() -> None:
        if identity == widget.identity:
            widget.hand_on(identity)
            widget.renewals += 1

    return {"key": identity, "on_click": press}


def handed_to(take: Callable[[Upload], object], key: str) -> dict[str, Any]:
    """Keywords for a file uploader that hands its file on, and then neither shows nor holds it."""
    widget = _screen().widgets.setdefault(key, Widget(key, None, take))
    identity = f"{key}-{widget.renewals}"

    def hand_on() -> None:
        # A click that overtakes the upload calls this again, after the file has been released.
        if isinstance(file := st.session_state[identity], UploadedFile):
            widget.renewals += 1
            runtime.release_upload(file.file_id)
            with current().complaining():
                take(Upload(file.name, file.getvalue()))

    return {"key": identity, "on_change": hand_on}


def _screen() -> Screen:
    screen: Screen = st.session_state["screen"]
    return screen
