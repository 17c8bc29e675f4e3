import json
import zipfile

import pytest

from askbot.contracts.errors import InputError
from askbot.contracts.records import Post
from askbot.history.archive.files import load_history
from askbot.history.slack_format import parse_message, parse_user

FILES = {
    "users.json": [{"id": "U1", "name": "ann", "tz": "Europe/Oslo"}, {"id": "U2", "name": "bo"}],
    "channels.json": [{"id": "C1", "name": "café"}],
    "groups.json": [{"id": "G1", "name": "leads"}],
    "dms.json": [{"id": "D1"}],
    "café/2024-03-14.json": [
        {"user": "U1", "ts": "10.5", "thread_ts": "9.0", "text": "<@U2> a &amp;lt; b &lt;c&gt;"},
        {"user": "U2", "ts": "11.0", "subtype": "channel_join", "text": "<@U2> has joined"},
        {"user": "U3", "ts": "12.0", "bot_id": "B1", "text": "Build passed"},
    ],
    "leads/2024-03-14.json": [{"user": "U1", "ts": "13.0", "text": "Between us"}],
    "D1/2024-03-14.json": [{"user": "U1", "ts": "14.0", "text": "Just you"}],
}
SAID = Post(
    "C1:10.5", "U1", 10.5, "@bo a &lt; b <c>", "C1", "C1:9.0", None, ("U2",), channel_name="café"
)


@pytest.fixture(params=["flat", "wrapped", "folder"])
def export(request, tmp_path):
    top = "" if request.param == "flat" else "Acme export/"
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        for name, content in FILES.items():
            archive.writestr(top + name, json.dumps(content, indent=4))
        archive.writestr(f"__MACOSX/{top}café/._2024-03-14.json", b"\0\5\xff")
        if request.param == "folder":
            archive.extractall(tmp_path / "unpacked")
    return tmp_path / ("unpacked" if request.param == "folder" else "export.zip")


def test_only_what_people_wrote_in_public_is_read(export):
    history = load_history(export)
    assert list(history) == [SAID]
    assert history.people["U1"].timezone == "Europe/Oslo"


def test_a_listed_private_channel_keeps_its_audience(export):
    history = load_history(export, private=["#leads"])
    assert history.as_of(99).post("G1:13.0") is None
    assert history.as_of(99, ["G1"]).post("G1:13.0").text == "Between us"
    with pytest.raises(InputError, match="Did you mean 'leads'"):
        load_history(export, private=["lead"])


@pytest.mark.parametrize(
    ("markup", "plain"),
    [
        ("<!here> see <#C2|ops>", "@here see #ops"),
        ("<!subteam^S1|@oncall>", "@oncall"),
        ("<https://a.example/?x=1&amp;y=2|the docs>", "the docs (https://a.example/?x=1&y=2)"),
        ("<mailto:a@b.example|a@b.example>", "a@b.example"),
        ("&lt;@U2&gt;", "<@U2>"),
    ],
)
def test_markup_becomes_plain_text(markup, plain):
    post = parse_message("C1", {"user": "U1", "ts": "1.0", "text": markup}, {})
    assert (post.text, post.mentions) == (plain, ())


def test_profiles_say_who_must_not_be_asked():
    assert parse_user({"id": "USLACKBOT"}).is_bot
    assert parse_user({"id": "U1", "deleted": True}).deactivated
    assert parse_user({"id": "U1", "is_restricted": True}).guest
