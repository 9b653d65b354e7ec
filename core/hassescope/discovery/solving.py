"""From a table and the settings to a `Discovery`."""

from hassescope.discovery.result import discover, file_name, solve, with_figures

__all__ = ["discover", "file_name", "solve", "with_figures"]
