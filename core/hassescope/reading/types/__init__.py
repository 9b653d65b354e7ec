"""The cells of a column become values of one kind."""
