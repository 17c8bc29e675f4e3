"""Step 1, monitor: store what the platforms say, and match it to campaigns."""
