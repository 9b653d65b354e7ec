import shlex
import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hassescope.base.escaping import (
    from_spreadsheet_text,
    latex_text,
    shell_command,
    spreadsheet_text,
)

NAMES = "Nguyễn Thị Hường ở Hải Phòng, Αθήνα, Ώρα, ἀρχή, " + "".join(
    filter(str.isalpha, map(chr, [*range(0x386, 0x3CF), *range(0x1EA0, 0x1EFA)]))
)


@pytest.mark.parametrize("cell", ["=1+1", "@SUM(A1)", "+A1", "-1+cmd", " =1", "\t1", "-1\n=2"])
def test_a_formula_stays_text(cell):
    assert spreadsheet_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "a=b", "-1.5", "+3", "-2e-3", "-"])
def test_other_cells_are_unchanged(cell):
    assert spreadsheet_text(cell) == cell


def test_latex_commands_are_escaped_once():
    assert latex_text(r"\input{x} ≤ 5%") == r"\textbackslash{}input\{x\} $\leq$ 5\%"


def test_latex_makes_no_dash_of_two_hyphens_and_knows_greek():
    assert latex_text("E-- λ Δ") == r"E-{}- $\lambda$ $\Delta$"


@pytest.mark.parametrize("cell", ["-5 < x ≤ 3", "-1e-05 < heat (°C) ≤ -0.5 and job = a"])
def test_a_range_from_a_negative_number_gets_no_apostrophe(cell):
    assert spreadsheet_text(cell) == cell


@pytest.mark.parametrize("cell", ['-5 < LEN(" ≤ 3 and ")', "-5 < a|b!c ≤ 3", "-5 < A1 ≤ 3:3"])
def test_a_formula_that_looks_like_a_range_stays_text(cell):
    assert spreadsheet_text(cell) == f"'{cell}"


@settings(derandomize=True)
@given(st.text("'=+-@1a \t", max_size=5))
def test_a_cell_can_be_had_back(text):
    assert from_spreadsheet_text(spreadsheet_text(text)) == text


def test_vietnamese_and_greek_need_no_fonts_of_their_own():
    assert max(latex_text(NAMES)) <= "ÿ"
    assert latex_text("Thị ệ") == latex_text("Thi\u0323 e\u0323\u0302") == r"Th\d{i} \d{\^{e}}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_vietnamese_and_greek_compile(tmp_path):
    table = rf"\begin{{tabular}}{{l}}{latex_text(NAMES)}\end{{tabular}}"
    source = rf"\documentclass{{article}}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "names.tex").write_text(source)
    command = ["pdflatex", "-interaction=nonstopmode", "names.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_a_posix_shell_gets_the_words_back():
    words = ["hassescope", "my file.csv", ">50K", "it's", "$HOME", ""]
    assert shlex.split(shell_command(words, windows=False)) == words


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\größe.csv", r"C:\data\größe.csv"),
        ("my file.csv", '"my file.csv"'),
        (">50K", '">50K"'),
        ("R&D", '"R&D"'),
        ("it's", '"it\'s"'),
        ('5" disk', '"5"" disk"'),
        ("a b\\", '"a b\\\\"'),
        ("5% or 10%", '"5% or 10%"'),
        ("a%PATH%", '"a"^%"PATH%"'),
        ("", '""'),
    ],
)
def test_words_for_the_command_prompt(word, quoted):
    assert shell_command(["run", word], windows=True) == f"run {quoted}"
