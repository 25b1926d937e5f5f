"""Exact numbers and matrices, with interval arithmetic where exact values outgrow use."""
