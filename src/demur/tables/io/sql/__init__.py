"""This package reads the rows of a database, as Arrow tables of one schema."""
