"""Small tables whose rows repeat, with a target `y` that no column explains."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter


def visits(seed=0, count=150, each=8, name="customer_id", rise=0.0, spread=1.0, first=0):
    """`rise` lifts the pro plan's visits by app."""
    random = np.random.default_rng(seed)
    sizes = np.ceil(random.lognormal(1.2, 1.2, count)).astype(int) if each is None else each
    who = random.permutation(np.arange(count).repeat(sizes))
    frame = pd.DataFrame(
        {
            "age": random.integers(18, 80, count)[who],
            "income": random.lognormal(10, 0.5, count).round()[who],
            "plan": random.choice(["basic", "plus", "pro"], count)[who],
            "channel": random.choice(["app", "web"], len(who)),
            "minutes": random.normal(30, 5, len(who)).round(2),
        }
    )
    planted = (frame["plan"] == "pro") & (frame["channel"] == "app")
    y = random.normal(0, spread, count)[who] + random.normal(size=len(who)) + rise * planted
    return frame.assign(**({name: who + first} if name else {}), y=y)


def days(seed=0, count=730, each=3, spread=1.0, memory=0.9):
    random = np.random.default_rng(seed)
    day = np.arange(count).repeat(each)
    spells = lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.normal(size=count))
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D"),
            "stock": random.normal(size=count).cumsum().round(2)[day],
            "channel": random.choice(["app", "web"], len(day)),
            "y": spread * spells[day] + random.normal(size=len(day)),
        }
    )


def copies(seed=0):
    rows = visits(seed, each=1, name=None)
    return rows.iloc[np.arange(len(rows)).repeat(4)].reset_index(drop=True)
