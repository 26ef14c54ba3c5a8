"""The figures and the table of `compare` follow those of Smirnov et al."""
