"""These stages gather many studies. A table counts once in every test."""
