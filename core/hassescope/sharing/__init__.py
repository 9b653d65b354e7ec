"""A discovery as files and as text for other tools."""

from hassescope.sharing.analysis import Analysis, open_analysis, save_analysis
from hassescope.sharing.exports import SUFFIXES, export

__all__ = ["SUFFIXES", "Analysis", "export", "open_analysis", "save_analysis"]
