"""What yes-no, choice and opinion share: shares of a few labels, and how sure they are."""

from collections.abc import Sequence

from pydantic import Field
from scipy.special import betainc

from askbot.contracts.answers import Answer, AnswerKind, Statement, Voice
from askbot.contracts.confidence import wilson
from askbot.contracts.records import Question

from .evidence import ENOUGH, NO_ANSWER, cites, marked, people, thin


class Category(AnswerKind):
    confidence: float = Field(default=0.9, gt=0.5, lt=1)

    def labels(self, question: Question) -> Sequence[str]:
        """Those that get a share even if nobody gives them."""
        return question.choices

    def combine(self, voices: Sequence[Voice], question: Question) -> Answer:
        if not voices:
            return NO_ANSWER
        camps, total = _camps(voices), len(voices)
        (leader, most), *rest = camps.items()
        tied = [label for label, camp in camps.items() if len(camp) == len(most)]
        if len(tied) > 1:
            summary = f"Split evenly between {' and '.join(tied)}, among {people(total)}."
        elif total < ENOUGH:
            summary = f"{_capital(leader)}, from only {people(total)}."
        else:
            summary = f"{_capital(leader)}: {len(most)} of {people(total)}."
        caveats = thin(voices)
        if rest and _lead(camps) < self.confidence:
            summary += " They disagree." * (len(tied) == 1)
            caveats += ("The replies are split, and more of them could change the answer.",)
        statements = []
        for label, camp in camps.items():
            low, high = wilson(len(camp), total)
            share = f"{len(camp) / total:.0%} (90% interval: {low:.0%} to {high:.0%})"
            statements.append(Statement(f"{_capital(label)}: {share}, {marked(camp)}", cites(camp)))
        return Answer(
            value=leader if len(tied) == 1 else None,
            summary=summary,
            statements=tuple(statements),
            voices=total,
            shares=dict.fromkeys(self.labels(question), 0.0)
            | {label: len(camp) / total for label, camp in camps.items()},
            caveats=caveats,
        )

    def settled(self, voices: Sequence[Voice], question: Question) -> bool:
        """The leader is clear, or the shares are known to within ten points anyway."""
        if len(voices) < ENOUGH:
            return False
        camps = _camps(voices)
        low, high = wilson(max(map(len, camps.values())), len(voices))
        return _lead(camps) >= self.confidence or high - low <= 0.2


def _camps(voices: Sequence[Voice]) -> dict[str, list[Voice]]:
    """Voices by label, the largest camp first."""
    camps: dict[str, list[Voice]] = {}
    for voice in voices:
        camps.setdefault(str(voice.reading.value), []).append(voice)
    return dict(sorted(camps.items(), key=lambda camp: -len(camp[1])))


def _lead(camps: dict[str, list[Voice]]) -> float:
    """The chance that the leader is truly ahead of the next: P(Beta(a + 1, b + 1) > 1/2)."""
    first, second, *_ = (*map(len, camps.values()), 0)
    return float(betainc(second + 1, first + 1, 0.5))


def _capital(label: str) -> str:
    return label.capitalize() if label.islower() else label
