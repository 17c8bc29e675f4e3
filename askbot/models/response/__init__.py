"""Who will reply, and how soon: the default model, and what every response model shares."""
