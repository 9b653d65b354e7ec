"""Values as a notebook shows them."""

from typing import Any

from hassescope.discovery.result import Discovery
from hassescope.sharing.report import notebook_html


def display(value: Discovery) -> dict[str, Any]:
    """The value in each form that a notebook may choose from, by MIME type."""
    return {"text/html": notebook_html(value)}
