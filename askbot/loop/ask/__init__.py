"""Step 3, ask: word each message, pass it through the gate, and send it."""
