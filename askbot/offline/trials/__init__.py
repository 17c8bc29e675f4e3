"""The loop on a simulated clock, to try askbot out: demo, simulate and replay."""
