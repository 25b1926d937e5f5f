"""The points: their moments, their standard units, and noise on them."""
