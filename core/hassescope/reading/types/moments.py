"""What dates and times look like, and the many ways to write one, brought to a few."""

import pyarrow.compute as pc

from hassescope.reading.types.cells import Texts, matches, rewritten
from hassescope.reading.types.months import with_english_months

_MINUTES = r":(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?(?: ?(?P<half>[AaPp])[Mm]\b)?"
_ZONE_NAME = r"[A-Za-z]+/[A-Za-z_/-]+|[A-Z]{1,5}|(?:[A-Z][a-z]+ ){1,4}Time"
_ZONE = (
    rf" ?(?:{_ZONE_NAME})?(?: ?[-+]\d\d?(?::?\d\d)?)?"
    rf"(?: ?\([^()]*\)| ?\[[^ ]*\]| (?:{_ZONE_NAME}))?"
)
_TIME = rf"(?:,? +|[T:])(?P<hour>[01]?\d|2[0-3]){_MINUTES}(?P<zone>{_ZONE})"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:1[89]|2[01])\d\d"
_YEAR_FIRST = r"\d{4}(?:[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?|[-/]\d\d|年\d\d?月)"
YEAR_LAST = r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|\d\d?/\d\d?/\d\d|\d\d?-\d\d?-\d\d|\d\d\.\d\d\.\d\d"
_MONTH_YEAR = r"(?:0?[1-9]|1[012])[-/](?:19|20)\d\d"
NAMED = (
    rf"(?:[A-Za-z]{{3,9}},? )?(?:{_DAY}[- /]?{_MONTH}|{_MONTH} {_DAY}),?[- /]?(?:\d\d){{1,2}}"
    rf"|{_MONTH}(?:[- ]\d{{4}}|-\d\d)|{_YEAR}[- /]{_MONTH}(?:[- /]\d\d?)?"
)
QUARTER = rf"{_YEAR}[- ]?Q[1-4]"
WEEK = rf"{_YEAR}-W\d\d?(?:-[1-7])?"
CLOCK = rf"^(?P<hour>\d{{1,5}}){_MINUTES}$"
DATE = rf"^(?P<day>{_YEAR_FIRST}|{YEAR_LAST}|{_MONTH_YEAR}|{NAMED}|{QUARTER}|{WEEK})(?:{_TIME})?$"
_SPAN = r"\d+(\.\d+)? ?(ms|[dhms]|days?|hours?|hr|mins?|minutes?|secs?|seconds?)"
COMPOUND_DURATION = rf"{_SPAN}(,? ?{_SPAN})+|-?\d+ days?,? \+?\d+:[\d:.]+|P(\d+D)?T([\d.]+[HMS])+"
DURATION = f"{COMPOUND_DURATION}|{_SPAN}"

_TIME_OF_DAY = r"\d\d?:\d\d(?::\d\d)?"
_PLAINER = {
    "[\u200e\u200f]": "",
    # Times
    r"(?i)(\d) ?([ap])\. ?m\.?": r"\1 \2M",
    rf"(?:下午|午後|오후) ?({_TIME_OF_DAY})|({_TIME_OF_DAY}) μ\.μ\.": r" \1\2 PM",
    rf"(?:上午|午前|오전) ?({_TIME_OF_DAY})|({_TIME_OF_DAY}) π\.μ\.": r" \1\2 AM",
    r"(\d)(?: ?[гр]\.|\.)?,?(?: (?:\pL{1,3}\.?|a las?|alle ore|-|@))?,? +(\d\d?[:.]\d\d)": r"\1 \2",
    r"(\D\d\d(?:\d\d)?) (\d\d?)\.(\d\d)(?:\.(\d\d)(?:\.\d+)?)?( \D.*|)$": r"\1 \2:\3:\4\5",
    r"(\d,? \d\d?) ?([AP]M)$": r"\1:00 \2",
    r"(:\d\d)(?::| (?:Uhr|h|hrs?|ч\.))( .*|)$": r"\1\2",
    # Days
    r"(\d) de (\pL+\.?) del? ": r"\1 \2 ",
    r"^(\d\d?\. ?\d\d?\. ?\d{4})(?: ?[гр])?\.$": r"\1",
    r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]": r"\1-\2-\3",
    r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)": r"\1-\2-\3T\4:\5:\6",
    r"^((?:19|20)\d\d)(\d\d)(\d\d) (\d\d?:)": r"\1-\2-\3 \4",
    r"^(\d{4})[_:](\d\d)[_:](\d\d)( .*|)$": r"\1-\2-\3\4",
    r"^(\d{4}-\d\d-\d\d)[-_](\d\d)[-.:](\d\d)[-.:](\d\d)": r"\1 \2:\3:\4",
    r"^\pL{2,9}\.?,? (\d\d?[/.]\d\d?[/.]\d\d|\d{4}-)": r"\1",
    rf"^(?:\pL{{3}} )?({_MONTH}) +(\d\d?) ({_TIME_OF_DAY})(.*) (\d{{4}})$": r"\2 \1 \5 \3\4",
    # Periods
    rf"^({_MONTH})[/_]?({_YEAR})$": r"\1 \2",
    r"^(\pL{3}|Q[1-4]) ?['’](\d\d)$": r"\1-\2",
    r"(?i)^(?:Q|Qtr ?|Quarter |T)([1-4])[-/ ,]*(\d{4})$": r"\2Q\1",
    r"(?i)^([1-4])\.? ?Q[-/ ]?(\d{4})$": r"\2Q\1",
    r"(?i)^(\d{4})[-/ ._]?(?:[QT]|Qtr ?|Quarter )0?([1-4])$": r"\1Q\2",
    r"(?i)^(?:Q([1-4])[-/ ]'?|([1-4])Q)([0-3]\d)$": r"20\3Q\1\2",
    r"^(\d{4})[- ]?[HhS]1$|^H1[- ](\d{4})$": r"\1\2Q1",
    r"^(\d{4})[- ]?[HhS]2$|^H2[- ](\d{4})$": r"\1\2Q3",
    r"(?i)^(?:W|Wk|Week|KW|CW) ?(\d\d?)[-/ ,]+(\d{4})$": r"\2-W\1",
    r"(?i)^(\d{4})[-/ ]?(?:W|Wk|Week|KW|CW) ?(\d\d?)$": r"\1-W\2",
    r"(?i)^(\d{4})[- ]?M(\d\d?)$": r"\1-\2-01",
}
"""Applied in this order, to the cells that fit none of the patterns above."""


def plainly_written(texts: Texts) -> Texts:
    """With those cells that are dates or times in a form that `DATE` or `CLOCK` matches."""
    texts = with_english_months(texts)
    odd = ~matches(texts, DATE)
    if not odd.any():
        return texts
    plainer = rewritten(pc.utf8_normalize(texts.filter(odd), "NFKC"), _PLAINER)
    return pc.replace_with_mask(texts, odd, with_english_months(plainer))
