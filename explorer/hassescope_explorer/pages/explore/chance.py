"""The panel of the tests against chance: held-out rows, a second file and shuffles."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from hassescope.base.errors import InputError
from hassescope.base.formatting import counted
from hassescope.base.progress import Progress
from hassescope.discovery.trials import RuleCheck, Trial, p_phrase
from hassescope.model.settings import Settings
from hassescope.questions import Question
from hassescope.reading import Upload, read_raw
from hassescope.validation import apply_rules, hold_out, shuffle
from hassescope_explorer.components.chart import show_chart
from hassescope_explorer.components.tables import show_table
from hassescope_explorer.components.uploader import uploader
from hassescope_explorer.pages.explore import charts, trials
from hassescope_explorer.session import state
from hassescope_explorer.session.jobs import show_job
from hassescope_explorer.session.kept_runs import KeptRun
from hassescope_explorer.session.text import capitalized, literal, show_notices

_HELD_OUT, _SECOND_FILE, _SHUFFLES = "Held-out rows", "A second file", "Shuffled target"


@dataclass
class SecondFiles:
    offered: Upload | None = None
    sheet: str | None = None
    tried: Upload | None = None
    """The last one that gave a test."""


def show(run: KeptRun) -> None:
    if not (run.result.subgroups or run.result.edited_rules):
        st.caption("The search found no subgroup to test.")
        return
    workspace = state.current()
    tab = state.holding(workspace.held("tests", _HELD_OUT, workspace.work))
    held_out, second, shuffled = st.tabs([_HELD_OUT, _SECOND_FILE, _SHUFFLES], **tab)
    with held_out:
        _show_hold_out(run)
    with second:
        _show_second_file(run)
    with shuffled:
        _show_shuffles(run)


def _show_hold_out(run: KeptRun) -> None:
    discovery = run.result
    if trial := discovery.held_out:
        own = "" if discovery.own_trial else " A half may give other rules than the list above."
        st.markdown(literal(trial.summary) + own)
        _show_checks(trial, discovery.problem.question, "held out")
    elif not _is_at_work(run, "hold-out"):
        st.markdown("Search half of the rows, and try the rules found there on the other half.")
        start = partial(trials.start, run, "hold-out", partial(hold_out, discovery))
        st.button("Hold out and test", "hold-out", "The list above stays as it is.", start)


def _show_second_file(run: KeptRun) -> None:
    """A file that is refused leaves the test on the earlier one as it is."""
    discovery, files = run.result, run.page_state(SecondFiles)

    def apply(file: Upload, sheet: str | None = None) -> None:
        def work(progress: Progress) -> Trial:
            trial = apply_rules(run.result, file, progress, sheet=sheet)
            files.tried = file
            return trial

        files.offered, files.sheet = file, sheet
        trials.start(run, "second-file", work)

    line = "New rows with the same columns. Without the target, the rules' rows are only counted."
    uploader("second-file", "Try the rules on new rows", line, apply)
    file, trial = files.offered, discovery.second_file
    if file and len(sheets := run.stage("sheets", (file,), partial(_sheets, file))) > 1:
        st.selectbox(
            "Sheet",
            sheets,
            index=None,
            placeholder="The first with a table",
            help="The sheet of the second file.",
            **state.controlled("second-sheet", files.sheet, partial(apply, file)),
        )
    if _is_at_work(run, "second-file") or trial is None:
        return
    tried = [each.conditions for each in trial.checks]
    untried = [rule for rule in discovery.edited_rules if rule not in tried]
    if untried and files.tried:
        label = f"Try the edited rule{'s' * (len(untried) > 1)} on {literal(files.tried.name)}"
        purpose = "All rules are tried there again."
        st.button(label, "try-again", purpose, apply, [files.tried, trial.sheet])
    st.markdown(literal(trial.summary))
    _show_checks(trial, discovery.problem.question, "new rows")
    show_notices(trial.notices)


def _sheets(file: Upload, progress: Progress) -> tuple[str, ...]:
    try:
        return read_raw(file, Settings(), progress).sheets
    except InputError:  # The test itself says why.
        return ()


def _show_shuffles(run: KeptRun) -> None:
    discovery = run.result
    if shuffles := discovery.shuffles:
        st.markdown(literal(shuffles.summary))
        if shuffles.with_a_rule:
            figure = charts.null(shuffles, discovery.subgroups)
            show_chart(figure, "null", height=260, alt="Found qualities against those of noise")
            st.caption(
                "A subgroup well to the right of the grey bars is better than what the search "
                "finds in noise. That vouches for the rule as a whole, not for each condition."
            )
    elif not _is_at_work(run, "shuffles"):
        st.markdown("Repeat cuts and search on shuffled targets, to see what noise would give.")
        start = partial(trials.start, run, "shuffles", partial(shuffle, discovery))
        st.button("Shuffle and test", "shuffle", "It takes as long as many searches.", start)


def _is_at_work(run: KeptRun, name: trials.TrialName) -> bool:
    """Shows the job's progress, or why it gave nothing."""
    job = trials.job_of(run, name)
    if job is None:
        return False
    is_running = job.running
    show_job(job, name)
    return is_running


def _show_checks(trial: Trial, question: Question, where: str) -> None:
    """The figure on the other rows comes first: that of the search had luck on its side."""

    def row(check: RuleCheck) -> dict[str, str]:
        level = question.format(check.level, check.rest)
        if check.interval:
            level += " " + _unbroken(f"({question.format_interval(check.interval)})")
        p_value = "" if check.p_value is None else f", {_unbroken(p_phrase(check.p_value))}"
        return {
            "Rule": f"{_name(check)}: {check.rule} ({counted(check.size, 'row')})",
            f"{capitalized(question.figure_label)}, {where}": level,
            "In the rest": question.format(check.rest, check.level),
            "In the search": question.format(check.searched_level, check.level),
            "Outcome": ", ".join(map(_unbroken, check.outcome.split(", "))) + p_value,
        }

    if trial.checks:
        show_table(map(row, trial.checks))
    remarks = ((each, each.obstacle or each.fall) for each in trial.checks)
    show_notices(f"{_name(each)}: {remark}" for each, remark in remarks if remark)


def _unbroken(words: str) -> str:
    return words.replace(" ", "\N{NO-BREAK SPACE}")


def _name(check: RuleCheck) -> str:
    return f"Rule {check.number}" if check.number else "Edited"
