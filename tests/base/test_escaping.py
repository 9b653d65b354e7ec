import pytest

from hassescope.base.escaping import latex_text, spreadsheet_text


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
