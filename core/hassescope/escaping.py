"""Users' text stays text in the languages that are written around it."""

import re

_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # After a line break, a bracket would open its optional argument.
        "]": "{]}",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "≠": r"$\neq$",
        "×": r"$\times$",
        "−": "$-$",
        "Δ": r"$\Delta$",
        "θ": r"$\theta$",
        "\n": " ",
        "\r": " ",
    }
)
_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[-+](?![\d.,]*([eE][-+]?\d+)?\Z)")


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is."""
    return text.translate(_LATEX)


def spreadsheet_text(text: str) -> str:
    """A CSV cell that no spreadsheet runs as a formula. Signed numbers are left alone."""
    return f"'{text}" if _FORMULA.match(text) else text
