"""Each of the `demur` commands has a module here."""
