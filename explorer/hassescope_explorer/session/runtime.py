"""The three things that we need of Streamlit, and for which it has no public call."""

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def session_id() -> str | None:
    """The connection whose page is being drawn, or None outside a page."""
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else None


def is_connected(session: str) -> bool:
    return runtime.exists() and runtime.get_instance().is_active_session(session)


def release_upload(file_id: str) -> None:
    """Streamlit would hold every uploaded file until its tab is closed."""
    context = get_script_run_ctx()
    if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
        remove(context.session_id, file_id)
