"""The fake must itself object to what the API description does not allow."""

import aiohttp

from tests.fakes.discourse import API_KEY


async def test_an_invented_parameter_field_or_path_is_a_violation(forum):
    forum.add_user("alice", favourite_colour="green")
    headers = {"Api-Key": API_KEY, "Api-Username": "askbot"}
    async with aiohttp.ClientSession(forum.url, headers=headers) as session:
        for path in ("/posts.json?after=1", "/u/alice.json", "/timeline.json"):
            (await session.get(path)).release()
    found, forum.violations = forum.violations, []
    expected = ["unknown parameter after", "favourite_colour", "no such operation"]
    assert all(words in text for words, text in zip(expected, found, strict=True))
