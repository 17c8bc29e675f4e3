"""The collaboration model of Soulier et al."""
