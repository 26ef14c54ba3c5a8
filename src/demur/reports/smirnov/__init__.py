"""The figures and the table of Smirnov et al."""
