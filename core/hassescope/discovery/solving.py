"""From a table and the settings to a `Discovery`."""

from hassescope.discovery.result import discover, solve, with_figures

__all__ = ["discover", "solve", "with_figures"]
