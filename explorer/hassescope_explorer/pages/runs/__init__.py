"""The runs of a table, as the Search and Explore pages offer them."""
