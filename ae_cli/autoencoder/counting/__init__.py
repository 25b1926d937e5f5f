"""Sizes: widths, shapes, parameters and bits."""
