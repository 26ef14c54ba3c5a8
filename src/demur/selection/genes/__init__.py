"""How a system is written as genes, and how genes change."""
