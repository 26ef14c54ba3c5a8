"""A run's main tables are written as Markdown, and docs/findings.md takes its own from them."""
