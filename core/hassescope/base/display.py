"""How a value shows itself in a notebook."""

from typing import Any, cast


class Displayed:
    """A notebook asks the value itself, but drawing it is a later stage's job.

    So pyproject.toml names the function that does it, as an entry point.
    """

    def _repr_mimebundle_(self, **_options: object) -> dict[str, Any]:
        from importlib.metadata import entry_points

        display = entry_points(group="hassescope")["display"].load()
        return cast(dict[str, Any], display(self))

    def _repr_html_(self) -> str | None:
        return self._repr_mimebundle_().get("text/html")
