"""The Cuts page: where numeric columns are cut."""
