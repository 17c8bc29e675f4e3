from hypothesis import given
from hypothesis import strategies as st

from askbot.adapters.slack.blocks import content
from askbot.contracts.messages import Action, Link, Mention, Quote, Text
from tests.fakes.slack_blocks import message_faults, notified, shown

PIECES = [
    "@here",
    "<!channel>",
    "<!subteam^S1>",
    "<@U123>",
    "&",
    ">",
    "|",
    "\n",
    "😀",
    '"',
    "\0",
    "a",
]
words = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=5),
    st.sampled_from([1, 40, 700]),
)
parts = st.one_of(
    st.builds(Quote, words, st.booleans()),
    st.builds(Link, st.just("https://x.example/?a|b"), words),
)


@given(st.lists(parts, max_size=6), st.sampled_from([1, 10]), words)
def test_whatever_people_wrote_fits_and_notifies_nobody(theirs, times, label):
    first, last = Text("I am a bot. "), Text(" Say stop.")
    sent = content([first, *theirs * times, last], [Action("attach", "7", label)] * 30)
    assert message_faults(sent) == []
    assert notified(sent) == set()
    assert "I am a bot." in shown(sent) and "Say stop." in shown(sent)


def test_ordinary_words_are_shown_exactly():
    code = "*a* < `b` && _c_ @decorator :smile: <!DOCTYPE html>"
    sent = content(
        [Mention("UANA00000"), Text(" wrote:\n"), Quote(code, block=True), Text("\nBye")]
    )
    assert shown(sent) == f"@UANA00000 wrote:\n{code}\nBye"
    assert notified(sent) == {"UANA00000"}
