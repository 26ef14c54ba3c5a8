"""The rows on which claims are tested, and what may be assumed of them."""
