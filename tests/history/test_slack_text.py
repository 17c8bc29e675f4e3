"""A Slack message is read as Slack shows it."""

import pytest

from askbot.contracts.records import Attachment
from askbot.history.slack_format import parse_message, parse_user


def read(text="", humans=(), **fields):
    raw = {"user": "U1", "ts": "1.0", "text": text, **fields}
    return parse_message("C1", raw, {"U2": "bo"}, humans=humans, public={"C1"})


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("please stop :pray:", "please stop 🙏"),
        (":+1::skin-tone-4: :-1: :two:", "👍🏽 👎 2️⃣"),
        (":man-shrugging::skin-tone-2: :v::skin-tone-6:", "🤷🏻‍♂️ ✌🏿"),
        (":flag-de: :large_green_circle: :male-technologist: :simple_smile:", "🇩🇪 🟢 👨‍💻 🙂"),
        ("thanks:pray::pray: :our-own:", "thanks🙏🙏 :our-own:"),
        ("at 10:30:45, mixed 1:100:3", "at 10:30:45, mixed 1:100:3"),
        ("~20 min~ *45 min*, _really_", "~~20 min~~ **45 min**, _really_"),
        ("~20 or ~30, 2*3*4, a * b * c, **this**", "~20 or ~30, 2*3*4, a * b * c, **this**"),
        ("*ask <@U2> for `x`*", "**ask @bo for `x`**"),
        ("`*a* :pray: &lt;b&gt;`", "`*a* :pray: <b>`"),
        ("run ```ls *a*\n:x:``` now", "run \n```\nls *a*\n:x:\n```\n now"),
        ("```\n<http://setup.py|setup.py>\n```", "```\nsetup.py\n```"),
        (
            "<http://setup.py|setup.py> <https://a.example/~b~/:x:>",
            "setup.py https://a.example/~b~/:x:",
        ),
        ("<https://a.example|https://a.example>", "https://a.example"),
        (
            "<http://evil.example/bank.example|bank.example>",
            "bank.example (http://evil.example/bank.example)",
        ),
        ("stop\n*Sent using* <@U9|Claude>", "stop"),
    ],
)
def test_text(sent, shown):
    assert read(sent).text == shown


def test_an_apps_footer_mentions_nobody():
    assert read("hello *Sent using* <@U9>").mentions == ()


def test_a_person_may_write_through_an_app_but_bots_and_slack_itself_are_not_people():
    assert read("stop", bot_id="B1", humans={"U1"}).text == "stop"
    assert read("Build passed", bot_id="B1", humans={"U2"}) is None
    assert read("A notice", user="USLACK") is None
    assert parse_user({"id": "USLACK"}).is_bot


def test_a_snippet_is_text_and_a_long_one_is_attached_too():
    snippet = {"id": "F1", "name": "a.sh", "mode": "snippet", "preview": "ls *a* &amp;"}
    post = read(files=[snippet])
    assert (post.text, post.attachments) == ("```\nls *a* &amp;\n```", ())
    post = read(files=[snippet | {"lines_more": 9}])
    assert post.text.endswith("…\n```") and post.attachments == (Attachment("F1", "a.sh"),)


def test_what_others_showed_only_in_private_is_neither_text_nor_shareable():
    forward = {"is_share": True, "author_id": "U2", "channel_id": "C1", "text": "*Restart* it"}
    assert read("See", attachments=[forward]).text == "See\nForwarded from bo:\n**Restart** it"
    theirs = {"id": "F1", "user": "U2", "mode": "snippet", "preview": "secret"}
    post = read(attachments=[forward | {"channel_id": "D1"}], files=[theirs])
    assert (post.text, [each.shareable for each in post.attachments]) == ("", [False, False])
