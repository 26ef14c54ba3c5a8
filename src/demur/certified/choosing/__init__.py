"""Choosing the method and its accept rule, from the training rows alone."""
