"""From past cases to a published model, stage by stage."""
