"""Posts are read as the forum shows them, and quoted with their code, bold and lists."""

import re

import pytest

from askbot.adapters.discourse import markup
from askbot.contracts.messages import Message, Quote
from tests.fakes.discourse_forum import cook

FORUM = "https://forum.example"


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("please stop :pray:", "please stop 🙏"),
        (":+1: :slight_smile: :wave:t3: :our_logo:", "👍 🙂 👋 :our_logo:"),
        ("at 10:100:20, a:b:c and `:+1:`", "at 10:100:20, a:b:c and `:+1:`"),
        ("[s]20[/s] <del>25</del> <b>40</b> minutes", "~~20~~ ~~25~~ **40** minutes"),
        ("[code]\nls <b> :+1:\n[/code]", "```\nls <b> :+1:\n```"),
        ("Yes<!-- to reach twenty characters -->", "Yes"),
        ("snake\\_case &lt; 5, rows[s]", "snake_case < 5, rows[s]"),
        ("[the runbook](https://a.example/x_(y))", "the runbook (https://a.example/x_(y))"),
        ("![graph|690x388](upload://aB3.png)", "graph ({forum}/uploads/short-url/aB3.png)"),
        ("[a.log|attachment](upload://c4.log)", "a.log ({forum}/uploads/short-url/c4.log)"),
    ],
)
async def test_a_post_is_read_as_shown(forum, start, raw, shown):
    bot = await start()
    forum.message("alice", raw)
    (post,) = (await bot.catch_up()).posts
    assert post.text == shown.format(forum=forum.url)


@pytest.mark.parametrize(
    ("words", "cooked"),
    [
        (
            "Run `a @b` **as `root`**",
            "<p>Run <code>a @b</code> <strong>as <code>root</code></strong></p>",
        ),
        ("~~20~~ 40, 2**3 and 4**5", "<p><s>20</s> 40, 2**3 and 4**5</p>"),
        (
            "Steps:\n1. Drain\n   • gently\n2. Restart\nDone",
            "<p>Steps:</p><ol><li>Drain<ul><li>gently</li></ul></li><li>Restart</li></ol><p>Done</p>",
        ),
        ("2. Do this\n7. Then that", '<ol start="2"><li>Do this7. Then that</li></ol>'),
        (
            "Use ```sh\nif a:\n  b *c*\n``` **now**",
            '<p>Use</p><pre><code class="language-text">if a:  b *c*</code></pre>'
            "<p><strong>now</strong></p>",
        ),
        ("[safe](https://a.example)", "<p>[safe](<code>https://a.example</code>)</p>"),
        (
            f"graph ({FORUM}/uploads/short-url/aB3.png)",
            '<p>graph (<a href="{0}">{0}</a>)</p>'.format(f"{FORUM}/uploads/short-url/aB3.png"),
        ),
    ],
)
def test_a_block_quote_keeps_its_formatting(words, cooked):
    raw = markup.render(Message("key", "answer", (Quote(words, block=True),), 0.0), FORUM)
    assert re.search("<blockquote>(.*)</blockquote>", cook(raw).replace("\n", ""))[1] == cooked
