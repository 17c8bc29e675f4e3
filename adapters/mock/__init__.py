"""A simulated community."""
