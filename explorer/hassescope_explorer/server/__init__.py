"""Starting the server, and keeping others out of it."""
