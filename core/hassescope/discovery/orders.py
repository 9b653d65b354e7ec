"""Columns of codes that would make shorter rules if they were read as ordered."""

from hassescope.model.table import Table
from hassescope.reading.types.categories import natural_order


def natural_orders(table: Table, target: str | None) -> dict[str, tuple[str, ...]]:
    """The unordered columns whose categories sort naturally, as `Settings.orders` takes them."""
    orders = {
        name: natural_order(table.frame[name].cat.categories)
        for name in table.features(target, "category")
    }
    return {name: order for name, order in orders.items() if order}
