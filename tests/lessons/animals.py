"""A table whose figures can be checked by hand."""

from hassescope.lessons.sheet import Sheet

ROWS = {
    "eagle": "XX.X",
    "dove": "XX.X",
    "duck": "X.XX",
    "penguin": "X.X.",
    "hen": "X...",
    "carp": "..X.",
    "cow": "....",
}
COLUMNS = ["feathers", "perches", "swims", "flies"]
ANIMALS = Sheet.of(
    list(ROWS), COLUMNS, [[cell == "X" for cell in row] for row in ROWS.values()], has_class=True
)
