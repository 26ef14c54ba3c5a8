"""This package leads from past cases to a published model, stage by stage."""
