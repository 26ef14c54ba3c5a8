"""A linear model turns free text into class probabilities for the other learners."""
