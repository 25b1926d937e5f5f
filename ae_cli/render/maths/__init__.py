"""LaTeX mathematics, read into a tree and written out again for each format.

Converters pass on what they do not understand. This reader accepts only what all four writers can render, so an
author's formula either appears the same everywhere or is an error, and nothing in it is ever run.
"""
