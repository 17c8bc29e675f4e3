"""Who will reply, and how soon."""
