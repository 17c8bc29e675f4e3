"""Soulier et al.'s equations 1 to 9, one for one: the reference for CRAQ's elimination."""

from collections.abc import Iterable, Sequence
from math import log

TIE = 1e-9


def entropy(chances: Iterable[float]) -> float:
    return -sum(chance * log(chance) for chance in chances)


def literal_group(
    cosine: Sequence[float], likelihood: Sequence[Sequence[float]], prior: str
) -> list[int]:
    def gain_ratios(group: list[int]) -> list[float]:
        total = sum(cosine[j] for j in group)
        relevance = {j: cosine[j] / total for j in group}
        group_entropy = entropy(relevance.values())  # 3
        inverse_total = sum(1 / relevance[j] for j in group)
        ratios = []
        for k in group:
            p = {
                "uniform": 1 / len(group),
                "relevance": relevance[k],
                "inverse": 1 / relevance[k] / inverse_total,
            }[prior]
            column = sum(likelihood[j][k] for j in group if j != k)
            given = p * entropy(likelihood[j][k] / column for j in group if j != k)  # 4, 5
            ratios.append((group_entropy - given) / group_entropy)  # 1, as a ratio
        return ratios

    groups, least = [list(range(len(cosine)))], []
    while len(group := groups[-1]) > 1:
        ratios = gain_ratios(group)
        least.append(min(ratios))
        dropped = max(u for u, r in zip(group, ratios, strict=True) if r <= least[-1] + TIE)  # 8
        groups.append([u for u in group if u != dropped])  # 9

    first = {t: least[t] - least[t - 1] for t in range(1, len(least))}
    second = {t: first[t] - first[t - 1] for t in range(2, len(least))}
    return groups[
        min((t for t in second if second[t] >= max(second.values()) - TIE), default=0)
    ]  # 7
