"""Jinja templates and starter configurations."""
