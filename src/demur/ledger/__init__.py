"""The ledger records what happened in service: models, decisions, outcomes and renewals."""
