"""Each stage of `compare` has one function."""
