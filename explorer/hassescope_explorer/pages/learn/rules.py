"""The lesson on association rules: implications that may have exceptions."""

from dataclasses import dataclass
from functools import partial
from typing import get_args

import streamlit as st

from hassescope.base.formatting import counted
from hassescope.lattice import Rule, Rules, association_rules
from hassescope.lattice.rules import Measure
from hassescope.lessons.implications import rule_reading
from hassescope_explorer.pages.learn.board import show_implication, show_lines, stoppable
from hassescope_explorer.pages.learn.lesson import Lesson
from hassescope_explorer.pages.learn.listing import Sides, show_csv, show_filter, show_list
from hassescope_explorer.session import state


@dataclass
class _Choice(Sides):
    support: int = 20
    confidence: int = 70
    """Both in per cent."""
    all_rules: bool = False
    min_lift: float = 0.0
    measure: Measure = "confidence"
    chosen: tuple[Rules, Rule] | None = None
    """A rule, after the list that it was chosen from."""


def show_rules(lesson: Lesson) -> None:
    workspace, sheet, context = state.current(), lesson.sheet, lesson.sheet.context
    choice, chosen = workspace.page_state(_Choice, sheet.attributes), None
    left, right = (column.container(gap="xsmall") for column in st.columns([11, 9]))
    with left:
        _show_thresholds(choice)
        least = -(-choice.support * context.n_objects // 100)
        inputs = (context, least, choice.confidence / 100, choice.all_rules)
        rules = stoppable("learn-rules", inputs, partial(association_rules, *inputs))
        if rules is not None:
            chosen = _show_found(lesson, rules, choice)
    with right:
        show_implication(lesson, *(chosen[:2] if chosen else ((), ())))
        if chosen:
            show_lines(rule_reading(context, chosen))
        else:
            st.markdown(
                "An **association rule** is an implication that may have exceptions. Its "
                "**support** counts the objects with both sides. Its **confidence** is their share "
                "of those with the premise, and its **lift** says how many times more common the "
                "conclusion is there than overall. Choose a rule to work them out."
            )


def _show_thresholds(choice: _Choice) -> None:
    purposes = {
        "support": "The share of all objects that must have both sides.",
        "confidence": "Of the objects with the premise, the share that must have the conclusion.",
    }
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        for name, purpose in purposes.items():
            binding = state.bound_to(choice, name, f"learn-{name}")
            st.slider(f"Minimum {name}", 0, 100, format="%d%%", help=purpose, **binding)
        st.toggle(
            "All rules",
            help="Every rule that concludes one attribute, in place of Luxenburger's basis, "
            "from which they all follow.",
            **state.bound_to(choice, "all_rules", "learn-all-rules"),
        )


def _show_found(lesson: Lesson, rules: Rules, choice: _Choice) -> Rule | None:
    def arranged() -> Rules:
        sides = {"premise": choice.premise, "conclusion": choice.conclusion}
        return rules.filter(0, 0, choice.min_lift, **sides).sort_by(choice.measure)

    def choose(rule: Rule) -> None:
        choice.chosen = (rules, rule)

    inputs = (rules, choice.premise, choice.conclusion, choice.min_lift, choice.measure)
    listed = state.current().cached("learn-arranged", inputs, arranged)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        share = f"{len(listed):,} of " * (len(listed) < len(rules))
        st.markdown(f"**{share}{counted(len(rules), 'rule')}**", width="stretch")
        st.selectbox(
            "Sort",
            get_args(Measure),
            format_func="By {}".format,
            label_visibility="collapsed",
            help="The highest come first.",
            width=150,
            **state.bound_to(choice, "measure", "learn-measure"),
        )
        with st.popover("Filter", help="List only some of the rules."):
            show_filter(lesson.sheet, choice, "learn-rules")
            st.number_input(
                "Minimum lift",
                0.0,
                step=0.1,
                help="Above 1, the premise makes the conclusion more likely.",
                **state.bound_to(choice, "min_lift", "learn-lift"),
            )
        show_csv("rules", listed)
    chosen = choice.chosen[1] if choice.chosen and choice.chosen[0] is rules else None
    show_list(listed, _figures, chosen, choose, 460, "learn-rule")
    return chosen


def _figures(rule: Rule) -> str:
    return f"support {rule.support:,} · {rule.confidence:.0%} · lift {rule.lift:.2f}"
