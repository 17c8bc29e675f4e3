"""Consent, linked identities, erasure and retention."""
