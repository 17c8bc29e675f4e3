"""Every interval that askbot shows is a 90% one."""

import math

Z = 1.6449
"""90% of a normal distribution lies within this many deviations."""


def narrowing(sample: int, population: int) -> float:
    """The finite population correction: a margin shrinks as a sample nears its whole group."""
    return math.sqrt(max(1 - sample / population, 0.0)) if population else 1.0


def wilson(count: float, total: int, population: int = 0) -> tuple[float, float]:
    """The score interval for a share (Wilson 1927)."""
    z = Z * narrowing(total, population)
    centre = (count + z**2 / 2) / (total + z**2)
    margin = z * math.sqrt(count * (total - count) / total + z**2 / 4) / (total + z**2)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)
