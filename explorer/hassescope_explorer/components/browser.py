"""Components that run in the browser, each from a .js and a .css file in this folder."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from hassescope_explorer.session import state


def component(
    name: str, *, isolated: bool = True, script: str = "", style: str = ""
) -> Callable[..., Any]:
    """The function that mounts `name`.js, styled by `name`.css, after `script` and `style`.

    Ask for it at each use: a component is registered with the running app, not with the process.
    """
    script, style = script + _read(f"{name}.js"), style + _read(f"{name}.css")
    return st.components.v2.component(name, js=script, css=style, isolate_styles=isolated)


def heard(key: str, **listeners: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a component, each of whose events goes to the listener of its name."""

    def hear(event: str) -> None:
        if told := st.session_state[key].get(event):
            state.acting()
            listeners[event](told)

    return {"key": key, **{f"on_{event}_change": partial(hear, event) for event in listeners}}


@cache
def _read(filename: str) -> str:
    return Path(__file__).with_name(filename).read_text(encoding="utf-8")
