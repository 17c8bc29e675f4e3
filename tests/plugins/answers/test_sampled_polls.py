from random import Random

import pytest

from askbot.adapters.mock import MockOptions, groups
from askbot.adapters.mock.population import Population
from askbot.adapters.mock.topics import Topic
from askbot.contracts.adapter import Interest
from askbot.contracts.answers import Reading, Voice
from askbot.contracts.records import Question
from askbot.plugins.answers.rating import Rating


@pytest.mark.parametrize("sample", [15, 30, 120])
def test_a_samples_interval_holds_the_groups_mean_nine_times_in_ten(sample):
    topic, luck, held = Topic(Interest(campaign="p", answer="rating", audience="t")), Random(0), []
    for seed in range(20):
        people = Population(MockOptions(seed=seed, people=200, group_size=200, keen_bias=1))
        views = [groups.own_view(people, topic, person, 0) for person in range(200)]
        for _ in range(50):
            voices = [
                Voice(author=str(n), at=n, text="", reading=Reading(views[n], "/5"), cites=())
                for n in luck.sample(range(200), sample)
            ]
            low, high = Rating().combine(voices, Question("", "?", population=200)).interval
            held.append(low <= sum(views) / 200 <= high)
    print(f"{sample} of 200: {sum(held) / len(held):.1%}")
    assert 0.87 <= sum(held) / len(held) <= 0.95
