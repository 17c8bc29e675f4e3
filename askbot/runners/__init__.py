"""Wiring: the public Bot, the runners that wake the loop, and the work on files."""
