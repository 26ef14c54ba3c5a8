"""A run's main tables are written as Markdown, and the manual takes its own from them."""
