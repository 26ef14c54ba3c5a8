"""This package tells the workflow's rules of a config's jobs, their files and their sizes."""
