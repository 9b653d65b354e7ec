"""What the settings are called on the command line, for the commands and for shown code alike."""

_OTHER_NAMES = {
    "memory_limit": "-L",
    "own_cuts": "--cut",
    "locked": "--lock",
    "scales": "--column-scale",
    "kinds": "--type",
    "orders": "--ordered",
}
_OPPOSITES = {"day_first": "--month-first", "sharp": "--large", "textbook": "--fast"}


def option_for(field: str) -> str:
    return _OTHER_NAMES.get(field, f"--{field.replace('_', '-')}")


def option_against(field: str) -> str:
    """The one that turns a switch off."""
    return _OPPOSITES.get(field, f"--no-{field.replace('_', '-')}")
