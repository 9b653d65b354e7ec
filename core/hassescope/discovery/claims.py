"""The two claims of a result, worded so that one cannot be taken for the other.

The *answer* says what stands out from chance. The *verdict* says what the search has proven about
these very rows, which holds for noise too.
"""

from hassescope.base import limits
from hassescope.base.formatting import continuing, counted, format_number, listed, percent
from hassescope.discovery import figures
from hassescope.discovery.census import about_the_sample
from hassescope.discovery.editing import rule_columns
from hassescope.discovery.problem import Problem
from hassescope.model.conditions import describe
from hassescope.model.settings import Settings
from hassescope.questions.units.unit import sentence
from hassescope.search import Findings, least_rows, most_conditions

_TRIED = (
    "That covers all single conditions and pairs, and the longer rules that grow from earned ones."
)


def answer(findings: Findings, problem: Problem, explained: float) -> str:
    question = problem.question
    if not rule_columns(problem.table, question.target.column):
        return "Nothing was searched: no column is left from which to make a rule."
    opening = _findings(findings, problem, explained)
    if small := findings.opposite:
        rows = problem.context.mask(small.generator)
        opening = opening.replace("Nothing stands out", "Of the groups sought, none stands out")
        opening += " A small group stands out the other way. "
        said = figures.sentence(small.rule, question, figures.measure(question, rows))
        opening += f"In the sample, {continuing(said)}" if problem.table.sampling else said
    return f"{opening} {sentence(question.units, question.target)}".strip()


def with_scope(said: str, problem: Problem, settings: Settings) -> str:
    """An answer, with the rows and the columns that it is of, unless that is all."""
    if within := problem.question.within:
        rows = counted(problem.rows, "row")
        said = f"Within the {rows} where {describe(within)}, {continuing(said)}"
    if settings.only:
        said += f" Rules were made of {listed(settings.only, 8)} alone."
    if about := about_the_sample(problem.table, problem.question, problem.census):
        said = f"{said.replace('. These are ', '. The sample has ')} {about}"
    return said


def _findings(findings: Findings, problem: Problem, explained: float) -> str:
    question = problem.question
    found = [each for each in findings.subgroups if each.is_finding]
    if not found:
        if findings.stopped:
            return "The search was stopped before it found anything."
        shown = " Below is the best that it saw, which noise could match." * bool(
            findings.subgroups and not findings.opposite
        )
        return f"Nothing stands out from chance in this search.{shown}"
    several, count = len(found) > 1, len(found)
    if found[0].earned:
        opening = f"{counted(count, 'finding')} stand{'s' * (not several)} out from chance."
    else:
        opening = f"{counted(count, 'subgroup')}, without the test of evidence: any may be chance."
    rows = percent(sum(each.added or 0 for each in found) / problem.rows)
    extent = f"{opening} {'Together they take' if several else 'It takes'} in {rows} of the rows"
    if found[-1].covered is not None:
        account = f"{percent(found[-1].covered)} of {question.positives_name}"
    elif question.fits:  # A single row's effect or slope is mostly noise, which no rule explains.
        return f"{extent}."
    else:
        account = f"{percent(explained)} of the variation in {question.scores_name}"
    return f"{extent}, and account{'s' * (not several)} for {account}."


def ending(findings: Findings, settings: Settings) -> str:
    """Why the list is no longer; empty if there is nothing to say."""
    if findings.ending == "top" and settings.top > 1:
        return f"The list is cut off at {settings.top}; there may be more."
    if findings.ending == "evidence" and findings.subgroups and findings.subgroups[0].earned:
        how = "is left" if findings.is_exhaustive else "was seen"
        return f"The list ends with the evidence: no rule of another kind {how} that adds to it."
    return ""


def verdict(findings: Findings, settings: Settings, rows: int) -> str:
    if findings.stopped:
        return "The search was stopped, so these are the best seen so far and none is proven best."
    if findings.is_first_finer:
        return (
            "No rule was earned on the mode's own cuts, so the front is empty. "
            "The listed rules are on finer cuts."
        )
    sought, front = rivals(settings, rows), findings.front
    first = next((each for each in findings.subgroups if each.is_finding), None)
    none = f"there is no {sought}" + " that scores above 0" * (not settings.tests_evidence)
    if findings.proves_first:
        complete = "The search was complete (θ = 1)"
        if findings.theta > 1:
            complete = (
                f"The front is proven from Δ ≥ {findings.theta:,} up, and the best rule outright"
            )
        tried = f" {_TRIED}" * settings.tests_evidence
        if first is None:
            return f"{complete}: with these rows and cuts {none}.{tried}"
        best = format_number(first.quality)
        proven = f"{complete}: with these rows and cuts no {sought} scores above {best}"
        if deeper_limit(findings, settings):
            return f"{proven}. A larger L could still improve on the later rules.{tried}"
        return f"{proven}, and a larger L cannot find a better one.{tried}"
    stable = f"With stability Δ ≥ {findings.theta:,}"
    proven = f"{stable}, {none}"
    if front:
        best = format_number(front[0].quality, first.quality if first else None)
        proven = f"{stable}, the best {sought} on these rows has quality {best}"
    if first and not first.certified:
        seen = format_number(first.quality, front[0].quality if front else None)
        return (
            f"{proven}; a less stable one of {seen} was seen, and a larger L could prove it best "
            "or find a better one."
        )
    return f"{proven}, and a larger L could find a better one among the less stable."


def deeper_limit(findings: Findings, settings: Settings) -> int | None:
    """Ten times the memory limit, if that could change the list."""
    limit = min(10 * settings.memory_limit, limits.MEMORY_LIMIT)
    is_settled = findings.is_exhaustive or findings.stopped
    return None if is_settled or limit <= settings.memory_limit else limit


def proof_label(findings: Findings, place: int) -> str:
    """What is proven of the rule at this place of the list, from 0, in a few words; or nothing."""
    if not findings.subgroups[place].certified:
        return ""
    if place:
        return "proven best in this place"
    return (
        "proven best"
        if findings.proves_first or findings.is_first_finer
        else f"proven best with Δ ≥ {findings.theta:,}"
    )


def rivals(settings: Settings, rows: int) -> str:
    """The rules among which the first is sought."""
    least, most = least_rows(settings, rows), most_conditions(settings)
    bounds = [f"at least {least:,} rows"] * (least > 1)
    bounds += [f"at most {counted(most, 'condition')}"] if most else []
    noun = "earned rule" if settings.tests_evidence else "subgroup"
    return f"{noun} of {' and '.join(bounds)}" if bounds else noun
