"""Step 4, collect: read what people say to the bot, and act on it."""
