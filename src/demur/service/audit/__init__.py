"""An audit tells whether the claims are kept, and whether the data has moved."""
