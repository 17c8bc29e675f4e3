"""State is rows."""
