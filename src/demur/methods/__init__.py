"""Method names, tuning, and one function per stage of the workflow."""
