"""Who knows about a question, and will take it up."""
