"""The optional chat model: what it is asked, and the guards on what it says."""
