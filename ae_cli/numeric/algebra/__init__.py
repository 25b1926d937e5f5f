"""Expressions in symbols: their values at points, their normal forms, and their short spellings."""
