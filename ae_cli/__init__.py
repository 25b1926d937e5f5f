"""Solve, check, write up and mark by-hand autoencoder problems."""

__version__ = "0.1.0"
