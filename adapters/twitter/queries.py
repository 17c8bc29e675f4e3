"""Campaigns' watch rules as few searches. Every post returned is paid for, so they stay narrow."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, product

from askbot.contracts.adapter import Interest

LONGEST = 512
_FILTER = " -is:retweet"
_ROOM = LONGEST - len(f"(){_FILTER}")
_OR = " OR "


def pack(interests: Iterable[Interest]) -> list[str]:
    clauses = {clause for interest in interests for clause in _clauses(interest)}
    return [f"({group}){_FILTER}" for group in _either(clauses, _ROOM)]


def all_of(words: Iterable[str]) -> str:
    return " ".join(map(_literal, words)) + _FILTER


def _clauses(interest: Interest) -> Iterator[str]:
    """A post must hold a term, a subject if any, every required term and no excluded one."""
    aliases = chain.from_iterable(names or (name,) for name, names in interest.subjects.items())
    needed = [group for group in (_literals(interest.terms), _literals(aliases)) if group]
    filters = [*sorted(_literals(interest.required))]
    filters += [f"-{term}" for term in sorted(_literals(interest.excluded))]
    if len(needed) == 1 and not filters:
        yield from needed[0]
    elif needed:
        needed.sort(key=lambda group: len(_OR.join(group)))
        room = _ROOM - len("(() ())")
        shorter = _either(needed[0], room // 2) if len(needed) == 2 else []
        longer = _either(needed[-1], room - max(map(len, shorter), default=0))
        for groups in product(*filter(None, (shorter, longer))):
            clause = " ".join(f"({group})" for group in groups)
            for term in filters:  # one that does not fit is still applied to what comes back
                if len(f"({clause} {term})") <= _ROOM:
                    clause += f" {term}"
            yield f"({clause})"


def _either(terms: Iterable[str], room: int) -> list[str]:
    """First-fit decreasing."""
    groups: list[str] = []
    for term in sorted(terms, key=lambda term: (-len(term), term)):
        for index, group in enumerate(groups):
            if len(group + _OR + term) <= room:
                groups[index] += _OR + term
                break
        else:
            groups.append(term)
    return groups


def _literals(terms: Iterable[str]) -> set[str]:
    return {_literal(term) for term in terms if re.search(r"\w", term)}


def _literal(term: str) -> str:
    if re.fullmatch(r"[#@$]?[^\W_]+", term) and term.lower() not in ("or", "and"):
        return term.lower()[:100]
    words = " ".join(re.sub(r'["“”\\]', " ", term.lower()).split())
    return f'"{words[:100]}"'
