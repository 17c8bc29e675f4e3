"""The readers of the files that users bring."""
