"""This package grows forests and boosted trees."""
