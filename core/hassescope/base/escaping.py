"""Users' text stays text in the languages that are written around it."""

import os
import re
import shlex
import unicodedata
from collections.abc import Iterable

# pdfLaTeX knows Greek letters only as commands, which bear their Unicode names.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA").title()
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
}
_FORMULAS = (
    {key: f"\\{name if key.isupper() else name.lower()}" for key, name in _GREEK.items()}
    | {"ο": "o", "ς": r"\varsigma", "−": "-", "∞": r"\infty", "≈": r"\approx"}
    | {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "×": r"\times"}
)
_LATEX = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {mark: f"${formula}$" for mark, formula in _FORMULAS.items()}
    | dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABEZHIKMNOPTYX", strict=True))
    | dict.fromkeys([*map(chr, range(32)), "\x7f"], " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "[": "{[}",  # After a line break, a bracket would open its optional argument.
        "]": "{]}",
    }
)
_ACCENTS = {
    "\u0300": r"\`{%s}",
    "\u0301": r"\'{%s}",
    "\u0302": r"\^{%s}",
    "\u0303": r"\~{%s}",
    "\u0304": r"\={%s}",
    "\u0306": r"\u{%s}",
    "\u0307": r"\.{%s}",
    "\u0308": r"\"{%s}",
    "\u030a": r"\r{%s}",
    "\u030c": r"\v{%s}",
    "\u0323": r"\d{%s}",
    "\u0327": r"\c{%s}",
    "\u0331": r"\b{%s}",
    "\u0342": r"\~{%s}",
}
_HORN, _HOOK = "\u031b", "\u0309"
_MARKS_ABOVE = {_HOOK: r"\tiny ?", "\u0313": "'", "\u0314": "`"}
"""Marks for which LaTeX has no accent, and what is set above the letter in their place."""
_COMPOSED = re.compile("[\u01a0\u01a1\u01af\u01b0\u01d5-\u01dc\u0386-\u03ce\u1e00-\u1fff]")
"""Vietnamese and Greek letters, which pdfLaTeX has only with extra fonts, and their neighbours."""
_LIGATURE = re.compile(r"(?<=[-`'!?,])(?=[-`',])")

_NUMBER = r"[\d.,]*([eE][-+]?\d+)?"
# A range such as -5 < x ≤ 3 is no formula, unless quotes or brackets hide its ≤.
_RANGE = rf"{_NUMBER} < [^\"'|!\[]* ≤ -?{_NUMBER}(\Z| and )"
_FORMULA = re.compile(rf"'*([\t\r]|\s*[=@]|\s*[-+](?!{_NUMBER}\Z|{_RANGE}))")
BEFORE_FORMULA_IN_JAVA = rf"(?U)\A(?!')(?={_FORMULA.pattern})".replace(r"\Z", r"\z")
"""Where `spreadsheet_text` puts its apostrophe, for an engine that writes the file itself."""


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is, in the Latin and Greek alphabets without any package."""
    letters = (
        _latex_composed(letter) if _COMPOSED.match(letter) else letter.translate(_LATEX)
        for letter in unicodedata.normalize("NFC", text)
    )
    return _LIGATURE.sub("{}", "".join(letters))


def spreadsheet_text(text: str) -> str:
    """A CSV cell that no spreadsheet runs as a formula. Signed numbers are left alone."""
    return f"'{text}" if _FORMULA.match(text) else text


def from_spreadsheet_text(cell: str) -> str:
    """The inverse of `spreadsheet_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def shell_command(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    """A command for this computer's shell: a POSIX one, or the Command Prompt of Windows."""
    return " ".join(map(_windows_word if windows else shlex.quote, words))


def _windows_word(word: str) -> str:
    """`subprocess.list2cmdline` is not meant for a shell: it leaves >50K to redirect."""
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # %NAME% is replaced even within quotes, but not if a quote stands inside it.
    parts = re.split(r"%(?=\w[^%\s]*%)", word)
    escaped = (re.sub(r'(\\+)(?="|\Z)', r"\1\1", part).replace('"', '""') for part in parts)
    return "^%".join(f'"{part}"' for part in escaped)


def _latex_composed(letter: str) -> str:
    """A letter built from its base and its marks."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    above = [mark for mark in marks if unicodedata.combining(mark) == 230]
    text = r"\i" if base == "i" and above else base.translate(_LATEX)
    for mark in above:
        if text in (base, r"\i") and mark in _ACCENTS:
            text = _ACCENTS[mark] % text
        else:  # An accent command takes only a plain letter.
            sign = _ACCENTS[mark] % "" if mark in _ACCENTS else _MARKS_ABOVE.get(mark, "")
            text = _stacked(sign, text, "0.1ex" if mark == _HOOK else "-1.1ex")
    for mark in marks:
        if mark not in above and mark in _ACCENTS:
            text = _ACCENTS[mark] % text
    return text + (r"\kern-0.12em{'}\kern-0.08em{}" if _HORN in marks else "")


def _stacked(upper: str, lower: str, gap: str) -> str:
    rows = rf"\hidewidth{{{upper}}}\hidewidth\cr\noalign{{\kern{gap}}}{lower}\cr"
    return rf"\leavevmode\vbox{{\offinterlineskip\halign{{\hfil#\hfil\cr{rows}}}}}"
