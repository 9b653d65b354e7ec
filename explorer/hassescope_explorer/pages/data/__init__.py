"""The Data page: how each column was read."""
