"""A grid of cells becomes a body of rows under a header."""
