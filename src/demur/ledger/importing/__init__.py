"""Files enter a ledger by this one way."""
