"""Bytes become a grid of cells, or named columns if the format declares them."""
