"""Free text, which a linear model turns into class probabilities for the other learners."""
