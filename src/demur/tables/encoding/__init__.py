"""From typed columns to the arrays that learners take."""
