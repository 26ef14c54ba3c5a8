"""Whether the data has moved, and whether the claims are kept."""
