"""Strategies: whom to ask, and when."""
