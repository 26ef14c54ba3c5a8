"""The server decides over HTTP, and shows the review page and the status."""
