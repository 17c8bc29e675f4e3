"""What a reply is, and what it says."""
