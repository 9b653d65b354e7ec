"""A table and a question become a `Discovery`; and what is said about its subgroups."""
