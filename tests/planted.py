"""A table with one planted group, x > 0 and kind = Red, for each kind of question."""

import numpy as np
import pandas as pd

QUESTIONS = {
    "rate": {"target": "y"},
    "mean": {"target": "amount"},
    "median": {"target": "amount", "quality": "median-shift"},
    "effect": {"target": "response", "treatment": "arm"},
    "classes": {"target": "truth", "prediction": "guess"},
    "numbers": {"target": "dose", "prediction": "forecast"},
    "survival": {"target": "time", "event": "died", "direction": "low"},
    "lengthening": {"target": "lived", "treatment": "arm", "event": "ended"},
    "slope": {"target": "yield", "slope_on": "dose"},
    "change": {"target": "sold", "period": "month"},
    "count": {"target": "y", "count": "times"},
    "weight": {"target": "amount", "weight": "weight"},
}


def planted_for(question, seed=0, rows=800):
    """The table with just the columns of this question, and its settings."""
    random = np.random.default_rng(seed)
    x, kind = random.normal(size=rows).round(2), random.choice(["Red", "Blue"], rows)
    inside = (x > 0) & (kind == "Red")
    noise, dose = random.normal(size=(2, rows))
    arm, truth = random.random((2, rows)) < 0.5
    life, follow_up = random.exponential(np.where(inside, 2, 10)), random.exponential(20, rows)
    lived = life * np.where(inside, np.where(arm, 20, 0.2), 0.5)
    columns = {
        "y": np.where(random.random(rows) < np.where(inside, 0.8, 0.2), "yes", "no"),
        "amount": noise + 2 * inside,
        "arm": arm,
        "response": noise + 3 * inside * arm,
        "truth": truth,
        "guess": truth != (random.random(rows) < np.where(inside, 0.6, 0.1)),
        "dose": dose,
        "forecast": dose + noise + 3 * inside,
        "time": np.minimum(life, follow_up),
        "died": life <= follow_up,
        "lived": np.minimum(lived, follow_up).clip(max=3),
        "ended": lived <= follow_up.clip(max=3),
        "yield": noise + dose * np.where(inside, 2.5, 0.5),
        "times": random.integers(1, 4, rows),
        "weight": random.uniform(0.5, 2, rows),
    }
    columns |= {"month": np.where(arm, "June", "May"), "sold": 9 + columns["response"] * 1.5}
    options = QUESTIONS[question]
    own = {name: columns[name] for name in options.values() if name in columns}
    return pd.DataFrame({"x": x, "kind": kind, **own}).round(3), options
