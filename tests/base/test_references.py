import sys
from typing import NamedTuple

import numba
import numpy as np

from hassescope.base.references import by_reference


@by_reference
class Inner(NamedTuple):
    values: np.ndarray
    step: int


@by_reference
class Outer(NamedTuple):
    inner: Inner
    sums: np.ndarray


@numba.njit
def add_up(outer):
    for value in outer.inner.values:
        outer.sums[0] += value * outer.inner.step
    return outer.inner.values


def test_a_kernel_reads_each_call_s_own_fields_and_keeps_no_array():
    values, sums = np.arange(5.0), np.zeros(1)
    add_up(Outer(Inner(values, 0), sums))
    held = sys.getrefcount(values)
    for step in (1, 10):
        assert add_up(Outer(Inner(values, step), sums)) is values
    assert (sums[0], sys.getrefcount(values), len(add_up.signatures)) == (110, held, 1)
