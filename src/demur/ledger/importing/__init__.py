"""The one way for files into a ledger. What cannot be matched is refused, with its lines."""
