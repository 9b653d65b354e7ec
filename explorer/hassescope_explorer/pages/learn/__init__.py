"""The Learn page: lessons on a small cross table."""
