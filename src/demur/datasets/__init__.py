"""Tables that Demur generates."""
