import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from askbot.contracts.records import Post
from askbot.history import History

POSTS = st.builds(
    Post,
    id=st.sampled_from("abcdefgh"),
    author=st.sampled_from(["ann", "bob"]),
    created_at=st.integers(0, 9).map(float),
    text=st.sampled_from(["hi", "why?"]),
    mentions=st.sampled_from([(), ("ann",), ("cy", "cy")]),
    audience=st.sampled_from(["", "", "secret"]),
)
CHANGES = st.lists(st.one_of(st.lists(POSTS, max_size=4), st.sampled_from("abcdefgh")), max_size=12)


@given(CHANGES, st.integers(0, 10), st.booleans())
def test_a_view_shows_what_a_plain_filter_would(changes, now, member):
    history, plain = History(), {}
    for change in changes:
        if isinstance(change, str):
            history.remove([change])
            plain.pop(change, None)
        else:
            history.add(change)
            plain |= {post.id: post for post in change}
    view = history.as_of(now, ["secret"] * member, without=["a"])
    visible = [
        post
        for post in plain.values()
        if post.created_at < now and (member or not post.audience) and post.id != "a"
    ]
    everything = view.posts(view.recent())
    assert set(everything) == set(visible)
    assert [post.created_at for post in everything] == sorted(p.created_at for p in visible)
    assert set(view.posts_by("ann")) == {post for post in visible if post.author == "ann"}
    mentions = view.gather(history.by_mention, history.authors.of(["cy", "nobody"]))
    assert mentions.sizes.tolist() == [sum("cy" in post.mentions for post in visible), 0]


def test_each_key_can_have_its_own_cut_off():
    history = History(Post(str(t), "ann", float(t), "") for t in range(10))
    ann = history.authors.of(["ann", "ann"])
    runs = history.as_of(8).gather(history.by_author, ann, before=np.array([3.0, 99.0]), limit=4)
    assert history.column("time")[runs.rows].tolist() == [0, 1, 2, 4, 5, 6, 7]


def test_retired_rows_are_freed():
    history = History()
    for day in range(40):
        history.add(Post(f"{day}-{n}", "ann", float(day), "") for n in range(200))
        history.remove(f"{day - 1}-{n}" for n in range(200))
    assert len(history) == 200
    assert len(history.rows) < 2000
