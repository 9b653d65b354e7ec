import numpy as np
import pandas as pd
import pytest

from hassescope import InputError, Settings
from hassescope.discretization.conceptual import context_of
from hassescope.reading.samples import sample_path

NUMBERS = pd.DataFrame({"x": np.arange(40) + 0.5, "y": ["low"] * 10 + ["high"] * 30})


def names(context):
    return context.names(range(context.n_attributes))


def test_a_cross_table_is_taken_as_it_is():
    context = context_of(sample_path("planets"))
    assert (context.objects[0], names(context)[:2]) == ("Mercury", ["small", "medium"])


def test_the_target_of_a_cross_table_is_no_attribute():
    frame = pd.DataFrame({"a": [True, False, True], "y": ["p", "q", "q"], "b": [True, True, False]})
    assert names(context_of(frame, target="y")) == ["a", "b"]
    assert names(context_of(frame.drop(columns="y"), target="a")) == ["b"]


def test_with_a_target_the_cuts_part_its_classes():
    assert names(context_of(NUMBERS, target="y")) == ["x ≤ 10", "x > 10"]


def test_without_a_target_the_bins_are_equal_and_disjoint():
    crosses = context_of(NUMBERS[["x"]], quantiles=4).to_frame()
    assert crosses.sum().tolist() == [10] * 4
    assert (crosses.sum(axis=1) == 1).all()


def test_ranges_are_used_on_request():
    assert context_of(NUMBERS[["x"]], Settings(quantiles=4, scale="ranges")).n_attributes == 6


def test_an_unknown_target_is_named():
    with pytest.raises(InputError, match="no column 'z'"):
        context_of(NUMBERS, target="z")
