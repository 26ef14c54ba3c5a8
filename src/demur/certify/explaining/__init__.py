"""This package tells why cases are deferred, for the report and for `demur explain`."""
