from hypothesis import given
from hypothesis import strategies as st

from askbot.adapters.slack.blocks import MOST_BLOCK_BYTES, content, size
from askbot.contracts.messages import Action, Link, Mention, Quote, Text
from tests.fakes.slack_blocks import message_faults, nodes, notified, shown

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
    "`",
    "```\n",
    "**",
    "\n1. ",
    "https://x.example/ ",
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
    code = "*a* < b && __c__ d_e_f 2**3**4 C:\\_x @decorator :smile: <!DOCTYPE html>"
    sent = content(
        [Mention("UANA00000"), Text(" wrote:\n"), Quote(code, block=True), Text("\nBye")]
    )
    assert shown(sent) == f"@UANA00000 wrote:\n{code}\nBye"
    assert notified(sent) == {"UANA00000"}


RUNBOOK = """**First** run `make *all*`, ~~not this~~:
1. drain
2. restart
    - one by one
3. check [the docs](https://evil.example/a_b_), or https://x.example/a_(b).
```sh
  echo @here **x**
```
Done"""


def test_code_bold_lists_and_links_are_shown_as_such():
    sent = content([Quote(RUNBOOK, block=True)])
    found = list(nodes(sent["blocks"]))
    assert message_faults(sent) == [] and notified(sent) == set()
    assert [
        (node["text"], *node["style"]) for node in found if node.get("text") and "style" in node
    ] == [
        ("First", "bold"),
        ("make *all*", "code"),
        ("not this", "strike"),
    ]
    lists = [node for node in found if node.get("type") == "rich_text_list"]
    assert [(n["style"], n["indent"], n.get("offset", 0), len(n["elements"])) for n in lists] == [
        ("ordered", 0, 0, 2),
        ("bullet", 1, 0, 1),
        ("ordered", 0, 2, 1),
    ]
    assert [node for node in found if node.get("type") == "link"] == [
        {"type": "link", "url": "https://evil.example/a_b_"},
        {"type": "link", "url": "https://x.example/a_(b)"},
    ]
    (code,) = (node for node in found if node.get("type") == "rich_text_preformatted")
    assert code["elements"] == [{"type": "text", "text": "  echo @here **x**"}]


def test_a_long_quote_is_split_over_blocks_and_an_overlong_one_says_that_it_is_cut():
    steps = "\n".join(f"Step {number} is to restart one more broker." for number in range(270))
    assert len(steps) > 10_000 and size([Quote(steps, block=True)]) <= MOST_BLOCK_BYTES
    sent = content([Quote(steps, block=True)])
    assert shown(sent) == steps and len(sent["blocks"]) > 1 and not message_faults(sent)
    assert shown(content([Quote(steps * 2, block=True)])).endswith("too long for Slack]")
