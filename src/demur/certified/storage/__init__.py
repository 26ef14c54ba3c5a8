"""The model file, and putting it in force."""
