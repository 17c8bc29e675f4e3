"""Every interval that askbot shows is a 90% one."""

import math

Z = 1.6449
"""90% of a normal distribution lies within this many deviations."""


def wilson(count: float, total: int) -> tuple[float, float]:
    """The score interval for a share (Wilson 1927)."""
    centre = (count + Z**2 / 2) / (total + Z**2)
    margin = Z * math.sqrt(count * (total - count) / total + Z**2 / 4) / (total + Z**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)
