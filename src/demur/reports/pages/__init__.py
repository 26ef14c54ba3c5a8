"""The HTML pages are put together here."""
