import msgspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discretization.tables import MODES, random_table, table_of
from hassescope import Cuts, InputError, LimitError, Settings, discover, discretize, load_sample
from hassescope.base.progress import StoppedError
from hassescope.discovery.problem import prepare
from hassescope.discretization import Study, cutting
from hassescope.discretization.axis import Axis
from hassescope.model.conditions import select


def cut_between(low, high, **options):
    table = table_of(x=[low] * 6 + [high] * 6, y=list("aaaaaabbbbbb"))
    (cut,) = discretize(table, target="y", **options).printed()["x"]
    return cut


def noisy_table(n_rows, n_columns):
    """The last column decides the class, at 0.7."""
    values = np.random.default_rng(0).random((n_columns, n_rows))
    labels = np.where(values[-1] + 0.2 * values[0] > 0.8, "yes", "no")
    return table_of(**{f"x{n}": column for n, column in enumerate(values)}, y=labels)


@pytest.mark.parametrize("mode", [*MODES, "quantile"])
@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (118.3, 123.9, 120),
        (2, 3, 2),
        (-3.2, 0.4, 0),
        (0.31, 0.58, 0.5),
        (-0.0146, -0.0129, -0.014),
        (1.7e18, 2.3e18, 2e18),
        (7.5, np.inf, 10),
        (-np.inf, -7.5, -10),
    ],
)
def test_a_cut_is_the_roundest_number_in_its_gap(low, high, cut, mode):
    assert cut_between(low, high, mode=mode) == cut


@settings(derandomize=True, max_examples=300)
@given(st.lists(st.floats(allow_nan=False), min_size=2, max_size=2))
def test_a_cut_parts_any_two_values(values):
    axis = Axis.of(np.array(values))
    for rank in axis.gaps:
        cut = axis.cut_between(rank, rank + 1)
        assert np.isfinite(cut)
        assert min(values) <= cut < max(values)


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        ("2019-11-20", "2020-02-03", "2020-01-01"),
        ("2020-02-20", "2020-03-09", "2020-03-01"),
        ("1960-02-20", "1960-02-21", "1960-02-20"),
        ("2020-02-20 09:12", "2020-02-20 10:40", "2020-02-20 10:00:00"),
    ],
)
def test_dates_are_cut_on_round_dates(low, high, cut):
    assert cut_between(pd.Timestamp(low), pd.Timestamp(high)) == cut


def test_close_values_get_distinct_labels_that_select_the_counted_rows():
    table = table_of(x=[0.0101, 0.0129, 0.0146] * 20, y=list("aba") * 20)
    context = prepare(table, Settings(target="y", scale="bins")).context
    assert context.names(range(3)) == ["x ≤ 0.011", "0.011 < x ≤ 0.014", "x > 0.014"]
    assert [select(table, each.conditions).sum() for each in context.attributes] == [20, 20, 20]


@pytest.mark.parametrize("mode", [*MODES, "quantile"])
def test_no_cut_falls_inside_rounding_noise(mode):
    table = table_of(x=[0.3, 0.1 + 0.2, 1.0] * 20, y=list("abb") * 20)
    assert discretize(table, target="y", mode=mode, alpha=1)["x"] == (0.5,)


def test_a_round_number_inside_other_rows_noise_is_passed_over():
    axis = Axis.of(np.array([0.21, 0.3, 0.1 + 0.2, 0.39]))
    assert axis.rank(axis.cut_between(0, 3)) != 1


@pytest.mark.parametrize("mode", [*MODES, "quantile"])
def test_an_own_cut_is_kept_as_typed(mode):
    table = table_of(x=[1, 2, 3, 4], y=[0, 0, 1, 1])
    cuts = discretize(table, target="y", mode=mode, own_cuts={"x": [2.5]}, locked=["x"])
    assert cuts.to_json()["cuts"] == {"x": [2.5]}
    unlocked = prepare(table, Settings(target="y", mode=mode, own_cuts={"x": (2.5,)})).cuts
    assert [(cut.value, cut.origin) for cut in unlocked.by_column["x"] if 2 <= cut.number < 3] == [
        (2.5, "own")
    ]


@pytest.mark.parametrize("mode", MODES)
def test_a_locked_columns_cuts_shape_the_cells_of_the_others(mode):
    table = table_of(a=[0, 1, 2] * 20, b=[0] * 30 + [1] * 30, y=list("pqq") * 10 + list("qpq") * 10)
    cuts = discretize(
        table, target="y", mode=mode, alpha=1, own_cuts={"a": [-9, 0.5]}, locked=["a"]
    )
    assert cuts == {"a": (-9, 0.5), "b": (0,)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Choose a target column, or the quantile mode"),
        ({"target": "same"}, "only one value"),
        ({"target": "y", "own_cuts": {"x": ["soon"]}}, "'soon' is not a number"),
        ({"target": "y", "locked": ["z"]}, "no column 'z'"),
    ],
)
def test_bad_input_names_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        discretize(table_of(x=[1, 2], same=["a", "a"], y=["a", "b"]), **options)


def test_own_cuts_of_a_column_that_is_no_longer_numeric_are_set_aside_with_a_notice():
    cuts = discretize(table_of(x=list("pq"), y=list("ab")), target="y", own_cuts={"x": [1]})
    assert "own cuts of 'x' are not used" in cuts.notices[0]


def test_a_target_with_thousands_of_classes_is_refused():
    with pytest.raises(LimitError, match="classes"):
        discretize(table_of(x=range(2000), y=np.arange(2000).astype(str)), target="y")


@pytest.mark.parametrize("mode", [*MODES, "quantile"])
def test_constant_and_empty_columns_get_no_cut(mode):
    table = table_of(same=[1.0] * 12, empty=[np.nan] * 12, y=list("ab") * 6)
    assert prepare(table, Settings(target="y", mode=mode)).cuts == {"same": (), "empty": ()}


def test_quantiles_need_no_target_and_make_equal_bins():
    cuts = discretize(table_of(x=np.arange(100.0)), mode="quantile", quantiles=4)
    assert cuts["x"] == (24, 49, 74)


def test_a_value_that_fills_several_quantiles_gets_a_bin_of_its_own():
    cuts = discretize(table_of(x=[0] * 90 + list(range(1, 11))), mode="quantile")
    assert cuts["x"][0] == 0


def test_a_measured_target_is_cut_by_its_quantile_groups():
    table = table_of(x=np.arange(200), y=np.arange(200) ** 2)
    assert discretize(table, target="y")["x"] == (49, 99, 149)
    assert prepare(table, Settings(target="y", add_quantiles=False)).cuts["x"] == (49, 99, 149)


def test_added_quantiles_are_marked_and_the_cap_counts_them():
    table = noisy_table(500, 3)
    cuts = prepare(table, Settings(target="y", add_quantiles=True)).cuts
    assert cuts.count("chi2") == len(cuts.steps) > 0
    assert cuts.count("quantile") > 0
    capped = prepare(table, Settings(target="y", max_cuts=2, add_quantiles=True)).cuts
    assert max(map(len, capped.values())) == 2


def test_of_very_many_columns_only_the_telling_ones_get_quantiles():
    cuts = prepare(noisy_table(200, 300), Settings(target="y", evidence=1, add_quantiles=True)).cuts
    with_quantiles = {name for name, made in cuts.by_column.items() if len(made) > 3}
    assert "x299" in with_quantiles
    assert len(with_quantiles) <= cutting.QUANTILE_COLUMNS
    assert "300 numeric columns" in cuts.notices[0]


def test_a_huge_table_is_cut_on_a_sample_that_the_steps_can_be_shown_on(monkeypatch):
    monkeypatch.setattr(cutting, "SAMPLE_VALUES", 1)
    chosen = Settings(target="y")
    problem = prepare(noisy_table(12_000, 2), chosen)
    assert problem.cuts.notices == ("The cuts were chosen on a sample of 10,000 rows.",)
    study = Study.of_search(problem.table, problem.question, problem.cuts, chosen)
    assert study.judged(2).rows.sum() == problem.cuts.steps[2].size


def test_cutting_can_be_stopped_between_steps():
    def stop_after_three(doing, _share):
        if "3 cuts" in doing:
            raise StoppedError

    with pytest.raises(StoppedError):
        discretize(noisy_table(500, 3), target="y", progress=stop_after_three)


def test_cuts_survive_a_file():
    cuts = discretize(random_table(3), target="y", alpha=0.5)
    again = msgspec.json.decode(msgspec.json.encode(cuts), type=Cuts)
    assert (again.by_column, again.steps, again.reason) == (cuts.by_column, cuts.steps, cuts.reason)


def test_applied_cuts_name_each_bin_and_keep_gaps():
    days = pd.to_datetime(["2020-01-01", None, "2020-01-02"])
    table = table_of(x=[2.5, np.nan, 3], day=days)
    own = {"x": [2.5], "day": ["2020-01-01"]}
    cuts = discretize(table, mode="quantile", own_cuts=own, locked=list(own))
    assert cuts.apply(table.frame).to_csv(index=False).splitlines()[1:] == [
        "x ≤ 2.5,day ≤ 2020-01-01",
        ",",
        "x > 2.5,day > 2020-01-01",
    ]
    assert table.frame["x"].iloc[0] == 2.5


@pytest.mark.parametrize(
    "cells",
    [
        pd.date_range("2020-03-28", periods=60, freq="h", tz="Europe/Paris"),
        pd.date_range("2020-03-28", periods=60, freq="D").strftime("%d.%m.%Y"),
        pd.to_timedelta(np.arange(60), "m"),
        [f"{number},5" for number in range(60)],
    ],
)
def test_applied_cuts_read_a_frame_as_it_was_read_for_cutting(cells):
    frame = pd.DataFrame({0: cells, "y": np.repeat(list("abc"), 20)})
    binned = discretize(frame, target="y").apply(frame)
    assert binned["0"].cat.codes.tolist() == np.repeat([0, 1, 2], 20).tolist()
    assert binned["y"].equals(frame["y"])


def test_cuts_name_the_column_that_other_rows_lack():
    cuts = discretize(table_of(x=[1, 2, 3]), mode="quantile")
    with pytest.raises(InputError, match="no column 'x'"):
        cuts.apply(pd.DataFrame({"z": [1]}))


@pytest.mark.parametrize("mode", [*MODES, "quantile"])
def test_times_within_a_millisecond_get_cuts_that_print_exactly(mode):
    times = pd.date_range("2020-01-01", periods=60, freq="150us")
    table = table_of(x=times, y=np.repeat(list("abc"), 20))
    cuts = discretize(table, target="y", mode=mode)
    assert cuts.count() >= 2
    assert cuts["x"] == tuple(table.to_number("x", cut) for cut in cuts.printed()["x"])


def test_a_histogram_counts_every_finite_value_once():
    table = table_of(x=[1, 2, 2, 10, np.inf, np.nan], y=list("aabbab"))
    edges, counts, _ = Study.of_classes(table, Settings(target="y")).histogram("x")
    assert edges.tolist() == list(np.arange(0.5, 11))
    assert counts.tolist() == [[1, 1, 0, 0, 0, 0, 0, 0, 0, 0], [0, 1, 0, 0, 0, 0, 0, 0, 0, 1]]


def test_the_cuts_for_a_search_do_not_depend_on_the_order_of_the_columns():
    wine = load_sample("wine")
    forwards, backwards = (
        discover(each, target="quality", top=1).problem.cuts
        for each in (wine, wine[wine.columns[::-1]])
    )
    assert dict(forwards) == dict(backwards) and [*forwards] == [*backwards][::-1]
