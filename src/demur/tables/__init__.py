"""Files to typed columns to arrays; folds and splits."""
