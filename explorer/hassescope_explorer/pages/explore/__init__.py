"""The Explore page: the subgroups beside their diagram, and the panels below them."""
