"""What each of the `demur` commands does."""
