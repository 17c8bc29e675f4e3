"""Looking after an installation: its configuration, its ledger and its history."""
