"""This package turns typed columns into the arrays that learners take."""
