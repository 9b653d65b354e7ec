import html
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from driving import plain
from hassescope_explorer.session.text import chart_text, literal

markup = st.text(alphabet="aw :@./\\*_`$[]()<>!&#;%{}=-~|").map(str.strip)


@settings(derandomize=True)
@given(markup)
def test_no_punctuation_is_left_for_markdown_and_no_text_is_lost(text):
    assert plain(literal(text)) == text
    assert set(re.sub(r"\\.", "", literal(text))) <= set("aw \N{WORD JOINER}")


@settings(derandomize=True)
@given(markup)
def test_plotly_gets_neither_a_tag_nor_a_template(text):
    assert html.unescape(chart_text(text)) == text
    assert not set(chart_text(text)) & set("<>%")


def test_a_line_break_cannot_open_a_block():
    assert literal("    a\n\n    b") == "a     b"
