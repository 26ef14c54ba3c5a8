"""The stages of `compare`, one function for each."""
