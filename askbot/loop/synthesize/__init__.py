"""Step 5, synthesize: combine the replies into an answer, and deliver it."""
