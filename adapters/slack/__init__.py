"""Slack workspaces."""
