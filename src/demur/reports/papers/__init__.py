"""The two papers' claims are judged by our results."""
