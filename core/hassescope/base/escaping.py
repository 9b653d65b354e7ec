"""Users' text stays text in the languages that are written around it."""

import re
import unicodedata

# pdfLaTeX knows Greek letters only as commands, which bear their Unicode names.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").title()
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {key: f"$\\{name if key.isupper() else name.lower()}$" for key, name in _GREEK.items()}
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
        "∞": r"$\infty$",
        "\n": " ",
        "\r": " ",
    }
)
_LIGATURE = re.compile(r"(?<=[-`'!?,])(?=[-`',])")
_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[-+](?![\d.,]*([eE][-+]?\d+)?\Z)")


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is."""
    return _LIGATURE.sub("{}", text.translate(_LATEX))


def spreadsheet_text(text: str) -> str:
    """A CSV cell that no spreadsheet runs as a formula. Signed numbers are left alone."""
    return f"'{text}" if _FORMULA.match(text) else text
