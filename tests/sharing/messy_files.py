"""A file with cells in every notation, and every condition that its columns allow."""

import io
import re
from types import SimpleNamespace

import numpy as np
import pandas as pd

import hassescope as hs
from hassescope.discovery.editing import common_parts, comparisons, typical_condition, with_op
from hassescope.discovery.problem import Problem
from hassescope.model.conditions import PARTS, Condition
from hassescope.model.target import labelled_rows
from hassescope.questions import ask
from hassescope.reading import Upload, load_table

DAYS = pd.date_range("2023-12-20", periods=40, freq="3D")
COLUMNS = {
    "plain": [str(n / 4) for n in range(9)],
    "gaps": ["1.5", "", "2", "7", "3"],
    "marks": ["1.5", "?", "2", "NA", "7", "n/a", "3"],
    'it\'s "odd" `x`; --': ["O'Brien", 'say "hi"', "a\\b", "50%_", "=1+1"],
    " padded  name": [" 1", "2 ", " 3 ", "4"],
    "spellings": ["Yes", "yes ", "YES", "Yes", "no", "", "?", "Yes"],
    "accents": ["Jose", "José", "ß", "s", "🙂", "🙁", "{?}"],
    "tenths": ["0.1", "0.2", "0.3", "0.6", "0.7"],
    "region": ["NA", "EU", "APAC", "None", ""],
    "postcode": ["01234", "1234", "09999", "12345"],
    "flag": ["True", "False"],
    "flag or gap": ["TRUE", "FALSE", ""],
    "bit": ["0", "1", ""],
    "cross": ["X", ""],
    "money": ["$1,200.50", "$30.00", "$999.99", "", "$12,000.00", "?"],
    "euros": ["1.200,50 €", "30,00 €", "999,99 €", "-5,00 €"],
    "percent": ["5%", "12.5%", "99%", "0%"],
    "bounds": ["<0.5", "1", "2.5", "7", "40", "90+"],
    "clock": [f"{hour}:30" for hour in range(24)],
    "birthday": ["31/01/55", "13/02/68", "14/03/99", "15/04/05"],
    "ticked": ["1", ""],
    "accounts": ["(8.00)", "3.00", "(1.50)", "12.00"],
    "statement": ["863.28 Cr", "62.50", "1,005.00", "7.25 Cr", "?"],
    "views": ["12.5K", "455", "1.25M", "3"],
    "ledger": ["1.200,50-", "30,00", "5,25-"],
    "packed date": list(DAYS.strftime("%Y%m%d")),
    "serial date": [*map(str, range(45300, 45330)), ""],
    "day": [*DAYS.strftime("%Y-%m-%d"), "", "?"],
    "day first": [*DAYS.strftime("%d/%m/%Y"), "", "?", "-"],
    "named day": list(DAYS.strftime("%d %b %Y")),
    "moment": list((DAYS + pd.Timedelta("90min")).strftime("%Y-%m-%dT%H:%M:%S")),
    "offset": [day.isoformat() for day in (DAYS + pd.Timedelta("1h")).tz_localize("Europe/Paris")],
    "hour": [*map(str, range(24)), ""],
    "stamp": [
        *pd.date_range("2023-01-01", periods=60, freq="211h").strftime("%Y-%m-%d %H:%M"),
        "?",
    ],
    "us stamp": list(
        pd.date_range("2023-01-13", periods=60, freq="211h").strftime("%m/%d/%Y %H:%M")
    ),
    "tags": [
        *("Sci-Fi|Drama", "Drama", "drama|50%_off", "Melodrama|Sci-Fi", "Sci-Fi, Drama, Été", ""),
        *("['Drama', 'Été']", "Été;Sci-Fi", "Melodrama|Drama", "50%_off|Sci-Fi|ÉTÉ"),
    ],
    "note": [
        f"{start} {end}"
        for start in (
            "REFUND, please",
            "no refunds:",
            "a_refund…",
            "ÉTÉ refund",
            "été* ete",
            "退款了 x",
        )
        for end in ("now", "(refund)", "prefund it", "l'été", "ça va", "50% off", "refund7 ok")
    ],
    "y": ["yes", "no", "no", "Yes", "", "?", "no"],
}


def messy_frame(columns=COLUMNS, rows=120):
    random = np.random.default_rng(0)
    cells = {name: random.choice(values, rows) for name, values in columns.items()}
    return pd.DataFrame({**cells, "row": range(rows)})


def posed(source, **options):
    """As much of a discovery as an expression needs."""
    chosen = hs.Settings().replace(**options)
    table = labelled_rows(load_table(source, chosen), "y")
    question = SimpleNamespace(columns=("y",), row_conditions=(), within=())
    problem = Problem(table, question, None, None)
    return SimpleNamespace(problem=problem, settings=chosen, is_half=False)


def asked(source, **options):
    chosen = hs.Settings(target="y", unit=()).replace(**options)
    table, question = ask(load_table(source, chosen), chosen)
    problem = Problem(table, question, None, None)
    return SimpleNamespace(problem=problem, settings=chosen, is_half=False)


def conditions_on(table, name):
    typical = typical_condition(table, name)
    yield from (with_op(table, typical, op) for op in comparisons(table, name))
    for op, part in PARTS.items():
        if op in comparisons(table, name):
            yield from (Condition(name, op, each) for each in common_parts(table, name, part)[:14])
    if "hour" in comparisons(table, name):
        yield Condition(name, "hour", ("22:00", "03:00"))
    if table.columns[name].kind == "category":
        values = tuple(table.frame[name].cat.categories)
        yield from (Condition(name, "=", value) for value in values)
        yield from (Condition(name, op, values[:2]) for op in ("in", "not in") if values)


def by_pandas(expression, read):
    asked = re.match(r"# Read the file with (.*)\n", expression)
    frame = eval(f"read({asked[1]})", {"read": read}) if asked else read()
    return eval(expression, {"pd": pd, "df": frame})["row"].astype(int).tolist()


def each_condition(discovery, *names):
    table = discovery.problem.table
    names = names or [name for name in table.columns if name not in ("y", "row")]
    return [[condition] for name in names for condition in conditions_on(table, name)]


def csv_file(frame):
    """The file, a way to read it, and what a database would import of it."""
    data = frame.to_csv(index=False).encode()

    def read(**options):
        return pd.read_csv(io.BytesIO(data), **options)

    imported = read(keep_default_na=False, na_values=[""], dtype={"postcode": str})
    return Upload("messy.csv", data), read, imported
