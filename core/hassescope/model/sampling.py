"""How the rows in memory were drawn from a table too large to load."""

import msgspec


class Sampling(msgspec.Struct, frozen=True, kw_only=True):
    """Every row of the large table has a lot between 0 and 1, and the low ones are drawn."""

    rows: int
    """Those of the large table."""
    share: float
    """The lots up to this were drawn."""
    plain: int
    """How many rows that gave. They come first, and any that were added follow."""
    depth: int = 0
    """How much of a row it took to tell the rows apart: see `reading/engines/lots.py`."""
    unit: tuple[str, ...] = ()
    """Rows that agree in these columns share their lot."""
    within: tuple[str, ...] = ()
    within_share: float = 0.0
    """Of the rows that these rules and periods leave, the lots up to this were drawn."""
    rare: tuple[str, str] | None = None
    """A target and its class, of which more rows were drawn."""
    rare_share: float = 0.0
    is_rest_rare: bool = False
    """Whether it is the rows without that class that are rare."""

    @property
    def searched_share(self) -> float:
        return max(self.share, self.within_share)

    def surplus(self, target: str, positive: str | None) -> float:
        """How many times too often the sample has this class."""
        if self.rare != (target, positive):
            return 1.0
        surplus = self.rare_share / self.searched_share
        return 1 / surplus if self.is_rest_rare else surplus
