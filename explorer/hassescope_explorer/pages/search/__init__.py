"""The Search page: a search, live."""
