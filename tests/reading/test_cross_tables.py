import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pandas.testing import assert_frame_equal

import hassescope as hs
from hassescope.discretization.conceptual import context_of
from hassescope.reading import Upload, as_context, context_notices

CROSSES = [[True, False, True], [False, False, True], [False, False, False]]
CXT = "B\n\n3\n3\n\nfrog\ndog\nreed\na\nb\nc\nX.X\n..X\n...\n"
CEX = (
    '<?xml version="1.0" encoding="UTF-8"?><ConceptualSystem><Contexts><Context><Attributes>'
    '<Attribute Identifier="5"><Name>a</Name></Attribute>'
    '<Attribute Identifier="0"><Name>b</Name></Attribute>'
    '<Attribute Identifier="2"><Name>c</Name></Attribute></Attributes><Objects>'
    '<Object><Name>frog</Name><Intent><HasAttribute AttributeIdentifier="5"/>'
    '<HasAttribute AttributeIdentifier="2"/></Intent></Object>'
    '<Object><Name>dog</Name><Intent><HasAttribute AttributeIdentifier="2"/></Intent></Object>'
    "<Object><Name>reed</Name><Intent/></Object></Objects></Context></Contexts></ConceptualSystem>"
)
DAT = "1 10 \n10\n\n2 1\n"
FILES = {
    "plain.cxt": CXT,
    "no blank lines.ctx": CXT.replace("\n\n", "\n"),
    "numeric name.cxt": CXT.replace("B\n", "B\n2024", 1),
    "conexp.cex": CEX,
    "crosses.csv": ",a,b,c\nfrog,X,,x\ndog,,,X\nreed,,,\n",
    "dots.csv": "being;a;b;c\nfrog;×;.;×\ndog;.;.;×\nreed;.;.;.\n",
    "digits.csv": "being,a,b,c\nfrog,1,0,1\ndog,0,0,1\nreed,0,0,0\n",
    "answers.csv": "being,a,b,c\nfrog,Yes,no,yes\ndog,no,no,Yes\nreed,no,No,no\n",
    "galicia.slf": "[Lattice]\n3\n3\n[Objects]\nfrog\ndog\nreed\n[Attributes]\na\nb\nc\n"
    "[relation]\n1 0 1 \n0 0 1 \n0 0 0 \n",
    "ones.csv": "being,a,b,c\nfrog,1,,1\ndog,,,1\nreed,,,\n",
}
seeded = settings(derandomize=True, deadline=None, max_examples=150)


def read(text, name):
    return hs.read_context(Upload(name, text.encode() if isinstance(text, str) else text))


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_context(name):
    expected = pd.DataFrame(CROSSES, ["frog", "dog", "reed"], list("abc"))
    assert_frame_equal(read(FILES[name], name).to_frame(), expected)


def test_cxt_with_a_name_line_small_crosses_crlf_and_a_repeated_object():
    text = CXT.replace("B\n", "B\nPond", 1).replace("X", "x").replace("dog", "frog")
    frame = read(text.replace("\n", "\r\n"), "pond.cxt").to_frame()
    assert (frame.index.tolist(), frame.to_numpy().tolist()) == (["frog", "frog", "reed"], CROSSES)


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.oal", "frog:a;c\ndog:c\nreed:\n"), ("a.con", "frog: a c;\ndog: c;\nreed: ;")],
)
def test_lists_of_attributes(name, text):
    assert_frame_equal(read(text, name).to_frame(), read(CXT, "a.cxt").to_frame().drop(columns="b"))


def test_an_empty_name_in_cxt_gets_a_number():
    assert read(CXT.replace("dog", ""), "a.cxt").objects.tolist() == ["frog", "2", "reed"]


def test_years_beside_crosses_name_the_objects_unless_the_user_says_otherwise(load):
    text = "year,a,b\n2001,X,\n2004,,X\n2010,X,X\n"
    context = as_context(load(text))
    assert context.objects.tolist() == ["2001", "2004", "2010"]
    assert "set 'read as' to table" in context_notices(load(text), context)[-1]
    assert as_context(load(text, read_as="table")) is None


def test_a_context_tells_what_was_guessed_and_nothing_else():
    by_years = Upload("a.csv", b"year,a,b\n2001,X,\n2004,,X\n2010,X,X\n")
    assert hs.read_context(by_years).notices == (
        "'year' names the objects. If it is a measure, set 'read as' to table.",
    )
    assert hs.read_context(Upload("a.csv", b",p,q\na,X,\nA,,X\n")).notices == ()
    with_a_gap = hs.read_context(Upload("a.csv", b",p,q\nu,X,?\nv,,X\n"))
    assert with_a_gap.notices == ("In 'q': '?' was read as missing.",)


def test_numbers_beside_zeros_and_ones_are_a_measure_unless_the_user_says_otherwise(load):
    text = "age,a,b\n21,1,0\n34,0,1\n50,1,1\n"
    table = load(text)
    assert as_context(table) is None
    assert "set 'read as' to crosses" in context_notices(table, context_of(table))[-1]
    assert as_context(load(text, read_as="crosses")).objects.tolist() == ["21", "34", "50"]
    assert read(text, "a.csv").n_attributes == 2
    with pytest.raises(hs.InputError, match="Column 'b' holds more than crosses"):
        as_context(load(text + "60,1,7\n", read_as="crosses"))


def test_lines_of_one_length_are_items_only_if_they_rise(load):
    unsorted, rising = "18 2 0\n12 8 1\n28 7 1\n", "1 3 5\n1 4 5\n2 3 6\n"
    assert load(unsorted, "a.dat").frame.shape == (3, 3)
    assert "set 'read as' to baskets" in load(unsorted, "a.dat").notices[0]
    assert load(unsorted, "a.dat", read_as="baskets").frame.shape == (3, 8)
    assert load(rising, "a.dat").frame.shape == (3, 6)
    assert "set 'read as' to table" in load(rising, "a.dat").notices[0]
    assert load(rising, "a.dat", read_as="table", header_row=0).frame.shape == (3, 3)


def test_transactions_with_an_empty_one():
    frame = read(DAT, "baskets.dat").to_frame()
    assert frame.columns.tolist() == ["1", "2", "10"]
    assert frame.astype(int).to_numpy().tolist() == [[1, 0, 1], [0, 0, 1], [0, 0, 0], [1, 1, 0]]


@pytest.mark.parametrize("text", ["1.5 2\n3 4\n5 6\n", "1 1\n3 4\n5 6\n"])
def test_a_table_named_dat_is_not_taken_for_transactions(load, text):
    assert load(text, "table.dat").frame.shape == (3, 2)


@pytest.mark.parametrize(
    "text", ["a,b\n0,1\n1,2\n1,0\n", "a,b\n0,1\n1,\n1,0\n", "k,b\nu,1\nu,0\nv,1\nv,0\n"]
)
def test_other_values_gaps_or_classes_make_it_no_cross_table(load, text):
    assert as_context(load(text)) is None
    with pytest.raises(hs.InputError, match="not a cross table"):
        read(text, "table.csv")


def test_an_ignored_column_is_no_attribute(load):
    assert as_context(load(CXT, "pond.cxt", ignore=["b"])).names([0, 1]) == ["a", "c"]


AWKWARD = [
    *("+voice", "'+voice", "=1+1", "Total", "10%", "a", "A", "0", "1", "X", "007", "1.10", "2024"),
    *("NA", "?", "yes", "B", "a;b", "a, b", "a|b", '"q"', "two  spaces", "# 1", "```", "id", "é"),
    *("flies (class)", "Source: x", "1/2/24", "sep=;", "continuous", "D#a", "<svg", "Response"),
]
NAMES = st.sampled_from(AWKWARD) | st.text(
    st.characters(categories=["Ll", "Lu", "Nd", "P", "Sm"], max_codepoint=0x24F),
    min_size=1,
    max_size=5,
)
WRITERS = {
    "out.cxt": hs.write_cxt,
    "crosses.csv": hs.write_cross_csv,
    "digits.csv": lambda context: hs.write_cross_csv(context, "1", "0"),
    "answers.csv": lambda context: hs.write_cross_csv(context, "yes", "no"),
}


@pytest.mark.parametrize("name", WRITERS)
@settings(seeded, max_examples=50)
@given(arrays(np.bool_, array_shapes(min_dims=2, max_dims=2, max_side=12)), st.data())
def test_what_is_written_reads_back(name, crosses, data):
    objects, attributes = (
        data.draw(st.lists(NAMES, min_size=n, max_size=n, unique=is_unique))
        for n, is_unique in zip(crosses.shape, (False, True), strict=True)
    )
    frame = pd.DataFrame(crosses, objects, attributes)
    text = WRITERS[name](hs.Context.from_frame(frame))
    assert_frame_equal(read(text, name).to_frame(), frame)


@pytest.mark.parametrize("name", WRITERS)
def test_a_repeated_attribute_is_numbered_as_the_notice_says(name):
    frame = pd.DataFrame([[True, False], [False, True]], ["x", "y"], ["a", "a"])
    context = read(WRITERS[name](hs.Context.from_frame(frame)), name)
    assert context.attribute_names == ["a", "a_2"]
    assert context.notices == ("Repeated column names were numbered: 'a_2'.",)


@pytest.mark.parametrize("name", WRITERS)
def test_objects_that_are_named_like_crosses_read_back(name):
    frame = pd.DataFrame([[True, False]] * 4, ["0", "1", "1", "1"], ["D#a", "C#b"])
    text = WRITERS[name](hs.Context.from_frame(frame))
    assert_frame_equal(read(text, name).to_frame(), frame)


def test_a_class_column_is_no_attribute_once_it_is_the_target(load):
    table = load("being,a,b,kind\nfrog,X,,wet\ndog,,X,dry\nreed,X,X,wet\n")
    context = context_of(table, target="kind")
    assert (context.objects.tolist(), context.names([0, 1])) == (
        ["frog", "dog", "reed"],
        ["a", "b"],
    )


def test_written_names_stay_text():
    context = hs.Context.from_frame(pd.DataFrame([[1, 0]], ["=1+1\nb"], ["a_1 < 5% &", "@SUM(A1)"]))
    assert hs.write_cross_csv(context) == ",a_1 < 5% &,'@SUM(A1)\n'=1+1 b,X,\n"
    assert hs.write_latex(context).splitlines()[2:4] == [
        r" & a\_1 \textless{} 5\% \& & @SUM(A1) \\ \hline",
        r"{=1+1 b} & $\times$ &  \\ \hline",
    ]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.cxt", CXT.replace("B", "A"), "must start with B"),
        ("a.cxt", CXT.replace("..X", ".X"), "Line 13"),
        ("a.cxt", CXT.replace("..X", ".?X"), "Line 13"),
        ("a.cxt", CXT[:-4], "declares 3 objects"),
        ("a.cxt", CXT.replace("3", "999999999999"), "the limit"),
        ("a.cex", CEX.replace('"5"/', '"6"/'), "unknown attribute"),
        ("a.cex", "<other/>", "no ConExp context"),
        ("a.cex", '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;</a>', "Entit"),
    ],
)
def test_a_broken_context_is_refused_with_its_cause(name, text, cause):
    with pytest.raises(hs.InputError, match=cause):
        read(text, name)


def test_xml_in_a_code_page_is_decoded_once():
    body = CEX[CEX.index("<Conc") :].replace("<Name>", "<Name><!-- a note -->é")
    data = f'<?xml version="1.0" encoding="windows-1252"?>{body}'.encode("cp1252")
    context = hs.read_context(Upload("a.cex", data), encoding="cp1252")
    assert {name[0] for name in context.objects} == {"é"}


SPLICES = st.tuples(
    st.floats(0, 1),
    st.integers(0, 12),
    st.binary(max_size=4) | st.sampled_from([b"\n", b"\r", b"0", b"9" * 30, b"X", b" ", b"-1"]),
)


@pytest.mark.parametrize(("name", "text"), [("a.cxt", CXT), ("a.cex", CEX), ("a.dat", DAT)])
@seeded
@given(st.lists(SPLICES, min_size=1, max_size=3))
def test_a_damaged_context_gives_a_result_or_a_message(name, text, splices):
    data = text.encode()
    for share, length, inserted in splices:
        at = int(share * len(data))
        data = data[:at] + inserted + data[at + length :]
    try:
        context = read(data, name)
    except hs.InputError as error:
        assert "\n" not in str(error)
    else:
        assert context.to_frame().shape == (context.n_objects, context.n_attributes)
