"""What accounting, analytics, shop and clinical software write gives the plain rows."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import hassescope as hs
from hassescope.base import limits
from hassescope.reading import Upload, load_table, read_context

RANDOM = np.random.default_rng(0)
SALES = pd.DataFrame(
    {
        "customer": np.repeat(["Ash", "Birch", "Cedar", "Total Wine"], 6),
        "product": RANDOM.choice(["seed", "soil", "shears"], 24),
        "quantity": RANDOM.integers(3, 9, 24),
        "amount": RANDOM.integers(1000, 30_000, 24) / 100,
    }
)
HEADER = ",".join(SALES)
PLAIN = SALES.to_csv(index=False)
TOTAL = f"{SALES['amount'].sum():.2f}"


def values(table, name="x"):
    return [None if pd.isna(value) else value for value in table.frame[name].tolist()]


def assert_sales(table, columns=("product", "quantity", "amount")):
    assert [values(table, name) for name in columns] == [SALES[name].tolist() for name in columns]


def report(above, below, rows="{customer},{product},{quantity},{amount}", header=HEADER):
    lines = [header]
    for name, group in SALES.groupby("customer"):
        sums = {"name": name, "count": group["quantity"].sum(), "sum": group["amount"].sum()}
        lines += [each.format(**sums) for each in above]
        lines += [rows.format(**row) for row in group.to_dict("records")]
        lines += [each.format(**sums) for each in below]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([], ["Total for {name},,{count},${sum:.2f}"]),
        ([], ["Total {name},,,{sum:.2f}", ""]),
        ([], ["{name} Total,,{count},{sum:.2f}"]),
        ([], ["{name},Total,{count},{sum:.2f}"]),
        ([], ["{name} Ergebnis,,,{sum:.2f}"]),
        ([], [",Subtotal,{count},{sum:.2f}"]),
        ([], ["{name},,{count},{sum:.2f}"]),
        ([], [",,,{sum:.2f}"]),
        ([], ["Yhteensä {name},,{count},{sum:.2f}"]),
        ([], ["*,,{count},{sum:.2f}"]),
        (["{name},,{count},{sum:.2f}"], []),
        (["{name},,,"], ["Total for {name},,{count},{sum:.2f}", ",,,"]),
    ],
)
@pytest.mark.parametrize("last", ["", f"TOTAL,,,{TOTAL}\n"])
def test_subtotals_and_headings_are_no_sales(load, above, below, last):
    table = load(report(above, below) + last)
    assert_sales(table, SALES.columns)
    assert "subtotals" in " ".join(table.notices)


def test_headings_in_a_column_of_their_own(load):
    rows, below = ",{product},{quantity},{amount}", ["Total for {name},,{count},{sum:.2f}"]
    text = report(["{name},,,"], below, rows, ",product,quantity,amount")
    table = load(f"Garden Supply,,,\nSales by Customer,,,\n\n{text}\n\nAccrual basis, 5 March,,\n")
    assert list(table.columns) == ["product", "quantity", "amount"]
    assert_sales(table)


def test_subtotals_of_subtotals(load):
    lines = report([], [",,,{sum:.2f}"]).splitlines()
    for at, half in ((29, SALES[12:]), (15, SALES[:12])):
        lines.insert(at, f",,,{half['amount'].sum():.2f}")
    assert_sales(load("\n".join(lines)), SALES.columns)


def test_subtotals_without_gaps_are_told_by_their_sums(load):
    text = report([], ["Total {name},{sum:.2f}"], "{product},{amount}", "product,amount")
    assert_sales(load(text), ["product", "amount"])


def test_rows_that_only_resemble_subtotals_stay(load):
    assert_sales(load(PLAIN), SALES.columns)
    rows = (f"Visit,{n},{n * 7 % 11}\n" if n % 4 else f"Lab result,,{n}.5\n" for n in range(30))
    assert len(load("kind,minutes,value\n" + "".join(rows))) == 30
    gaps = SALES.assign(product=SALES["product"].mask(SALES.index % 5 == 4))
    assert len(load(gaps.to_csv(index=False))) == 24


@pytest.mark.parametrize(
    "second",
    [
        "day,amount\n3/1/24,713\n3/2/24,725\n",
        "# Visits\n# by day\nday,visits,users,new,rate,goal\n3/1/24,7,5,2,1,0\n3/2/24,8,5,2,1,0\n",
        "Refunds\nreason,shop,items,value\nlate,north,1,7.5\nbroken,south,2,8.5\n",
        "day,visits\n" + "3/1/24,713\n" * 100,
    ],
)
def test_a_second_table_is_left_out_and_can_be_chosen(load, second):
    table = load(f"{PLAIN},,,{TOTAL}\n\n{second}")
    assert_sales(table, SALES.columns)
    notice = next(each for each in table.notices if each.startswith("A second table"))
    other = load(f"{PLAIN},,,{TOTAL}\n\n{second}", header_row=int(notice.split()[6].rstrip(",")))
    assert next(iter(other.columns)) in ("day", "reason")


def test_empty_rows_between_groups_start_no_table(load):
    assert_sales(load(report([], [""])), SALES.columns)


@pytest.mark.parametrize(
    "text",
    [
        f"account,kind,items,balance\nmain,giro,24,17.50\njoint,giro,3,9.25\n\n{PLAIN}",
        PLAIN.replace("\n", f"\n,,,{TOTAL},Grand total\n", 1),
        PLAIN.replace("\n", f"\nTotal,,140,{TOTAL}\n", 1),
        PLAIN.replace("\n", f"\n,,,{TOTAL}\n", 1),
        f"#Who,What,How many,How much\n#STRING,STRING,NUMBER,NUMBER\n#1,1,1,1\n{PLAIN}",
        f"#Who,What,How many,How much\n{PLAIN}",
        "# a note\n" * 200 + PLAIN,
        f"{PLAIN}(24 rows)\n",
        f"//Who,What,How many,How much\n//1,1,1,1\n{PLAIN}",
        f",,,{TOTAL},Grand total\n{PLAIN}",
        PLAIN.replace("\n", "\nBank,Opening balance,,500\n", 1) + "Bank,Closing balance,,900\n",
        f"{PLAIN}Refunds,,,\nreason,shop,items,value\nlate,north,1,7.5\nlate,south,2,8.5\n",
        f"{PLAIN}Total,,,{TOTAL}\nreason,shop,items,value\nlate,north,1,7.5\nlate,south,2,8.5\n",
        f"{PLAIN}\nitem,2022,2023,2024\nseed,5,6,7\nsoil,8,9,10\n",
        f"{PLAIN}\nname,role\nAnn,owner\nBob,clerk\nCy,clerk\n",
        f"{PLAIN}-----,-----,-----,-----\n,,,{TOTAL}\n=====,=====,=====,=====\n",
        "\n".join(",".join(f'="{x}"' for x in line.split(",")) for line in PLAIN.splitlines()),
    ],
    ids=range(17),
)
def test_what_stands_around_the_rows(load, text):
    assert_sales(load(text), SALES.columns)


def test_a_header_may_start_with_a_hash(load):
    assert list(load(f"#{PLAIN}").columns) == ["#customer", "product", "quantity", "amount"]


@pytest.mark.parametrize(("rule", "edge"), [("-" * 30, "|"), ("+------+------+----+----+", "|")])
def test_a_ruled_list_of_two_pages(load, rule, edge):
    header, *rows = (f"{edge}{line.replace(',', ' |')}{edge}" for line in PLAIN.splitlines())
    pages = [
        [
            f"04.03.2024  Sales  {page + 1}",
            rule,
            header,
            f"|{rule[2:]}|",
            *rows[page * 12 :][:12],
            rule,
        ]
        for page in range(2)
    ]
    table = load("\n".join([*pages[0], "", *pages[1]]), "list.txt")
    assert list(table.columns) == list(SALES)
    assert_sales(table)


def test_the_details_of_a_series_are_no_rows(load):
    details = "Title,Rate\nCode,ZZ9Z\nUnit,%\nNote,\nReleased,12-03-2024\nNext,16 April 2024\n"
    table = load(details + "".join(f"{2010 + n // 4} Q{n % 4 + 1},{n}.5\n" for n in range(20)))
    assert (len(table), values(table, "Title")[3]) == (20, pd.Timestamp("2010-10-01"))


def test_a_first_row_with_too_many_cells_is_not_taken_for_units(load):
    with pytest.raises(hs.InputError, match="Row 2 has 3 cells"):
        load("a,b\nx, y,1\nz,2\nz,3\n")


def test_formulas_around_cells_with_commas(load):
    assert values(load('x,y\n="1,200.50",="a, b"\n="7.25",="c"\n')) == [1200.5, 7.25]


def test_quotation_marks_escaped_by_backslashes(load):
    escaped = 'x,y\n"pipe 3\\", steel",1\n"5\\"",2\n"a\\\\",\\N\n'
    assert values(load(escaped)) == ['pipe 3", steel', '5"', "a\\"]
    assert values(load(escaped), "y")[2] is None
    assert values(load('x,y\n"C:\\a\\",1\n"C:\\b\\",2\n')) == ["C:\\a\\", "C:\\b\\"]


RECORDS = SALES.to_dict("records")
CELL = '<Cell><Data ss:Type="{}">{}</Data></Cell>'
EXCEL_XML = (
    '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" '
    'xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Worksheet><Table>{}</Table>'
    "</Worksheet></Workbook>"
).format(
    "".join(
        "<Row>{}</Row>".format(
            "".join(CELL.format("String" if isinstance(x, str) else "Number", x) for x in row)
        )
        for row in [list(SALES), *SALES.to_numpy().tolist()]
    )
)
HTML = SALES.to_html(index=False)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.json", json.dumps(RECORDS, indent=1)),
        ("a.json", json.dumps({"count": 24, "data": RECORDS})),
        ("a.json", json.dumps({"count": 24, "data": RECORDS}, indent=1)),
        ("a.json", SALES.to_json(orient="split")),
        ("a.xls", HTML),
        ("a.xls", "Sales\n" + HTML.replace("<td>", '<td colspan="">')),
        ("a.html", f"<html><table><tr><td>Menu</td></tr></table>{HTML}</html>"),
        ("a.xls", HTML.replace("<thead>", '<thead><tr><th colspan="4">Sales</th></tr>')),
        ("a.xls", f"MIME-Version: 1.0\nContent-Type: text/html\n\n{HTML}"),
        ("a.xls", EXCEL_XML),
    ],
    ids=range(11),
)
def test_tables_in_documents(load, name, text):
    assert_sales(load(text, name), SALES.columns)


def test_cells_of_html_and_json_are_typed_like_any_others(load):
    cells = pd.DataFrame({"x": ["1.234,5", "7,5"], "zip": ["01234", "04321"], "r": ["NA", "EU"]})
    table = load(cells.to_html(index=False), "a.xls")
    assert [values(table, name)[0] for name in cells] == [1234.5, "01234", "NA"]
    table = load(
        '{"a": {"b": 1.125}, "t": ["u"], "k": "1,5"}\n{"a": {"b": 3}, "k": "2,5"}', "a.txt"
    )
    assert (values(table, "a.b"), values(table, "t")) == ([1.125, 3], ["u", None])


def zipped(**members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return data.getvalue()


def test_an_archive_gives_its_one_table_or_names_its_files(load):
    years = "Source,Survey,\n\nUpdated,2024-03-01,\n\nland,2020,2021,\n" + "a,5,90,\nb,70,3,\n" * 9
    table = load(zipped(Metadata_Country="a,b\n1,2", API=years, README="x"), "a.zip")
    assert (list(table.columns), len(table)) == (["land", "2020", "2021"], 18)
    with pytest.raises(hs.InputError, match=r"2 files: 'a\.csv' and 'b\.csv'"):
        load(zipped(a=PLAIN, b=PLAIN), "a.zip")


@pytest.mark.parametrize(
    "text",
    ['conexp-clj simple\n{:context [#{"a b" 2} #{:u v} #{["a b" :u] [2 v]}]}', "A\n2\n2\nX.\n.X\n"],
)
def test_contexts_of_conexp_clj(text):
    context = hs.read_context(Upload("a.ctx", text.encode()))
    assert context.cells.tolist() == [[True, False], [False, True]]


def test_a_cross_table_without_a_corner(load):
    table = load("sweet,yellow\napple,x,\nlemon,,x\n")
    assert values(table, "yellow") == ["false", "true"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a,b\nc\n" * 20, {"read_as": "baskets"}),
        ("@relation r\n@attribute a real\n@data\n" + "?!\n" * 40, {}),
    ],
)
def test_rows_past_the_limit_are_refused_before_they_are_parsed(load, monkeypatch, text, options):
    monkeypatch.setattr(limits, "ROWS", 10)
    monkeypatch.setattr("hassescope.reading.formats.lists.read_list", None)
    with pytest.raises(hs.LimitError, match="rows are more than the limit of 10"):
        load(text, **options)


def test_a_wrong_encoding_is_explained(load):
    with pytest.raises(hs.InputError, match="not written in utf-8: line 2 holds a character"):
        load("a,b\nä,1\n".encode("cp1252"), encoding="utf-8")
    with pytest.raises(hs.InputError, match=r"no encoding 'cp125x'\. Did you mean"):
        load("a,b\n1,2\n", encoding="cp125x")


@pytest.mark.parametrize(
    ("text", "line"), [('// a\n{"a": 1}\n', 1), ('{"a": 1}\n\n{"a": 2,}\n', 3)]
)
def test_a_line_that_is_no_json_is_named(load, text, line):
    with pytest.raises(hs.InputError, match=f"line {line} is no record"):
        load(text, "a.jsonl")


_SHOPS = pd.DataFrame({"shop": [*"NNNSSS"], "item": ["pen", "ink", "cap"] * 2})
_SHOPS["sold"] = [11, 25, 17, 40, 13, 29]
_LINES = _SHOPS.to_csv(index=False).splitlines()


@pytest.mark.parametrize(
    "lines",
    [
        [*_LINES[:4], "N,All,53", *_LINES[4:], "S,All,82"],
        [*_LINES, "Min,,11", "Max,,40", "Page 1 of 1"],
        [f'"{line}"' for line in _LINES],
        ["┌───┬───┬───┐", *(f"│ {line.replace(',', ' │ ')} │" for line in _LINES), "└───┴───┴───┘"],
        [_SHOPS.to_json()],
        [_SHOPS.to_json(orient="index")],
    ],
)
def test_the_same_rows_in_other_wrappings(lines):
    table = load_table(Upload("shops.txt", "\n".join(lines).encode()))
    assert table.frame.to_dict("list") == _SHOPS.to_dict("list")


@pytest.mark.parametrize("rows", ["apple,x,\nfig,x,", "apple,x\nfig,x,", "apple,1,0\nfig,1,0"])
def test_a_file_of_crosses_needs_no_corner(rows):
    context = read_context(Upload("fruit.csv", f"sweet,yellow\n{rows}".encode()))
    assert context.to_frame().to_dict("list") == {"sweet": [True, True], "yellow": [False, False]}


@pytest.mark.parametrize("label", ["{name} Count", "{name} Max", "Count for {name}", "{name} Mean"])
def test_other_statistics_of_groups_are_no_sales(load, label):
    assert_sales(load(report([], [f"{label},,{{count}},"]) + "Grand Count,,24,\n"), SALES.columns)
    text = report([], [f"{label},6"], "{customer},{amount}", "customer,amount")
    assert_sales(load(text), ["customer", "amount"])


@pytest.mark.parametrize(
    "last",
    [
        *("TRAILER", "TRAILER,24", "TRAILER,,,", "TRL,000024,x,y", "T,26", "EOF", "** END **"),
        *("Record count: 24", "Record Count,24,,", "Total records: 1200", "24 rows exported"),
        *("Number of rows,24\nGenerated by,Acme", "Count,,,24", "n = 24", "Rows: 24\nEOF"),
        *("Generated on 2024-03-01 by admin", "No filters applied,,,", "# end", "\x1a"),
        *("Overall,,5.5,140", "Median,,5,140", "Checksum,9f8a7b", ",,24,TRAILER"),
    ],
)
def test_a_trailer_is_no_sale(load, last):
    assert_sales(load(f"{PLAIN}{last}\n"), SALES.columns)


@pytest.mark.parametrize(
    "rows",
    [
        ["Van,red,500", "Car,red,300"] * 4 + ["Trailer,,100"],
        ["VAN,red,500", "CAR,red,300"] * 4 + ["TRAILER,red,100"],
        [f"Patient {n},red,{n % 3}" for n in range(1, 9)] + ["Patient 9,,"],
        [f"Item {n},red,{n % 3}" for n in range(1, 9)] + ["Item 9,,"],
        [f"{n * 7 % 5},red,{n % 3}" for n in range(8)] + ["NA,red,9"],
        ["Pro,a,1", "Pro,b,2", "Pro Max,a,3", "Mini,a,4", "Mini,b,5", "Air,b,6"],
    ],
)
def test_rows_that_only_resemble_closing_ones_stay(load, rows):
    assert len(load("\n".join(["what,kind,amount", *rows]))) == len(rows)
