"""What yes-no, choice and opinion share: shares of a few labels, and how sure they are."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence

from pydantic import Field
from scipy.special import betainc

from askbot.contracts.answers import Answer, AnswerKind, Reader, Reading, Statement, Voice
from askbot.contracts.confidence import wilson
from askbot.contracts.records import Question
from askbot.reading import BUILT_IN
from askbot.reading.words import fold

from .evidence import ENOUGH, NO_ANSWER, cites, marked, people, thin

_EDGES = ' .!*_`"“”()'


class Category(AnswerKind):
    confidence: float = Field(default=0.9, gt=0.5, lt=1)

    def labels(self, question: Question) -> Sequence[str]:
        """Those that get a share even if nobody gives them."""
        return question.choices

    def exact(self, text: str, question: Question) -> Reading | None:
        """A label, or its number in the list, unless that number is part of some label."""
        labels, said = self.labels(question), _bare(text)
        named = {_bare(label): label for label in labels}
        numbered = {str(place): label for place, label in enumerate(labels, 1)}
        for number in re.findall(r"\d+", " ".join(labels)):
            numbered.pop(number, None)
        label = (numbered | named).get(said)
        return Reading(label) if label and said else None

    def read(self, text: str, question: Question) -> Reading | None:
        return self.read_with(BUILT_IN, text, question)

    def read_with(self, reader: Reader, text: str, question: Question) -> Reading | None:
        label = self.exact(text, question)
        return label or (self.judged(reader, text, question) if text.strip() else None)

    @abstractmethod
    def judged(self, reader: Reader, text: str, question: Question) -> Reading | None:
        """The label that the reader is sure of, in a reply that is not exactly one."""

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
            if total != question.population:
                caveats += ("The replies are split, and more of them could change the answer.",)
        statements = []
        for label, camp in camps.items():
            low, high = wilson(len(camp), total, question.population)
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


def surest(chances: Mapping[str, float], least: float) -> Reading | None:
    """The likeliest label, if it has at least that chance."""
    label = max(chances, key=chances.__getitem__, default=None)
    return Reading(label) if label and chances[label] >= least else None


def is_clear(voices: Sequence[Voice], confidence: float) -> bool:
    """The leader is clear, or the shares are known to within ten points anyway."""
    camps = _camps(voices)
    low, high = wilson(max(map(len, camps.values())), len(voices))
    return _lead(camps) >= confidence or high - low <= 0.2


def _bare(text: str) -> str:
    return " ".join(re.sub(r"(?<=\w)-(?=\w)", " ", fold(text)).strip(_EDGES).split())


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
