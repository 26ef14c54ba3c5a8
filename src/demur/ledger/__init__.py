"""The record of what happened in service: models, decisions, outcomes and renewals."""
