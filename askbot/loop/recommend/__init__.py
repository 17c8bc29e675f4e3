"""Step 2, recommend: find who could be asked, and let a strategy choose among them."""
