"""Classifying a row by navigating a lattice, and how that compares with decision trees."""
