"""Two tables as the two periods of one."""

from typing import Any

import pandas as pd

from hassescope.base.errors import InputError
from hassescope.base.formatting import listed
from hassescope.model.settings import Settings, merge_settings
from hassescope.reading.formats.files import check_shape
from hassescope.reading.raw import RawTable
from hassescope.reading.sources import Source, read_raw

PERIOD = "period"


def two_periods(
    before: Source, after: Source, settings: Settings | None = None, **options: Any
) -> RawTable:
    """The rows of both, with a column `period` that says "before" or "after".

    The settings are those by which files are read. A column that one of them lacks is left out.
    """
    settings = merge_settings(settings, options)
    first, second = (read_raw(each, settings) for each in (before, after))
    for each in (first, second):
        if each.sampling:
            raise InputError(
                f"Only a sample of {each.name} is loaded, which cannot be set against all rows of "
                "another table. Put both periods in one folder or query, with a column for them."
            )
    second = second.spelled_as([*first.frame.columns])
    shared = [name for name in first.frame if name in second.frame]
    if not shared:
        raise InputError(f"{first.name} and {second.name} have no column in common.")
    check_shape(len(first.frame) + len(second.frame), len(shared) + 1)
    frame = pd.concat([each.frame[shared] for each in (first, second)], ignore_index=True)
    notices = [*dict.fromkeys((*first.notices, *second.notices))]
    if alone := [
        str(name) for each in (first, second) for name in each.frame if name not in shared
    ]:
        notices.append(f"Only one of the two tables has {listed(alone)}, which is left out.")
    if PERIOD in shared:
        frame = frame.rename(columns={PERIOD: f"own {PERIOD}"})
        notices.append(f"The tables' column {PERIOD!r} is called 'own {PERIOD}' here.")
    frame.insert(0, PERIOD, ["before"] * len(first.frame) + ["after"] * len(second.frame))
    name = first.name if first.name == second.name else f"{first.name} and {second.name}"
    declared = {name: each for name, each in first.declared.items() if name in frame}
    return RawTable(frame, name, tuple(notices), declared=declared)
