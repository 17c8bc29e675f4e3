"""Platforms' own exports, and what reading them leaves out."""

import json
import zipfile

import pytest

from askbot.contracts.errors import InputError
from askbot.history.archive import rows
from askbot.history.archive.files import build_history, load_history
from askbot.history.archive.load import Load
from tests.support import askbot


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content, indent=2))
    return folder


def read(path, **options):
    load = Load(**options)
    return list(build_history(path, load)), dict(load.left_out)


def said(ts, **more):
    return {"user": "U1", "ts": f"{ts}.0", "text": "Hi", **more}


def test_a_grid_export_has_a_list_for_each_workspace(tmp_path):
    files = {
        "org_users.json": [{"id": "U1", "name": "ann"}],
        "channels.json": [{"id": "C0", "name": "all"}],
        "all/2024-03-09.json": [said(1), said(2, subtype="channel_join")],
        "teams/eng/channels.json": [{"id": "C1", "name": "ops"}],
        "teams/eng/ops/2024-03-09.json": [said(3), {"subtype": "bot_message", "ts": "4.0"}],
        "teams/hr/groups.json": [{"id": "G1", "name": "ops"}],
        "teams/hr/dms.json": [{"id": "D1"}],
        "teams/hr/ops/2024-03-09.json": [said(5), said(6)],
        "teams/hr/D1/2024-03-09.json": [said(7)],
    }
    posts, left_out = read(write(tmp_path, files))
    assert [post.id for post in posts] == ["C0:1.0", "C1:3.0"]
    assert left_out == {
        "joins, pins and other notices": 1,
        "written by bots": 1,
        "in private channels": 2,
        "in direct messages": 1,
    }


def test_merged_exports_count_a_message_once_and_keep_a_closed_channel_closed(tmp_path):
    files = {
        "2023/channels.json": [{"id": "C1", "name": "ops"}, {"id": "C2", "name": "pay"}],
        "2023/ops/2023-12-31.json": [said(1)],
        "2023/pay/2023-12-31.json": [said(2)],
        "2024/channels.json": [{"id": "C1", "name": "sre", "previous_names": ["ops"]}],
        "2024/groups.json": [{"id": "C2", "name": "pay"}],
        "2024/ops/2023-12-31 (1).json": [said(1), said(3)],
    }
    posts, left_out = read(write(tmp_path, files))
    assert [post.id for post in posts] == ["C1:1.0", "C1:3.0"]
    assert left_out == {"in private channels": 1, "superseded by an edit or a copy": 1}


def test_a_day_that_a_failed_export_left_empty_is_reported(tmp_path):
    files = {"channels.json": [{"id": "C1", "name": "ops"}], "ops/2024-03-09.json": [said(1)]}
    (write(tmp_path, files) / "ops/2024-03-10.json").touch()
    assert read(tmp_path)[1] == {"day files that are empty": 1}


def test_an_unlisted_folder_is_named_with_the_way_to_include_it(tmp_path):
    files = {"channels.json": [{"id": "C1", "name": "ops"}], "ops/2024-03-09.json": [said(1)]}
    export = write(tmp_path / "export", files | {"old\x1b/2024-03-09.json": [said(2), said(3)]})
    askbot("init", cwd=tmp_path)
    without = askbot("scan", export, "--json", cwd=tmp_path)
    assert json.loads(without.stdout)["posts"] == 1
    assert "read 1 of 3 entries" in without.stderr
    assert r"old\x1b. If everyone may read one, add --public NAME" in without.stderr
    whole = askbot("scan", export, "--json", "--public", "old\x1b", cwd=tmp_path)
    assert (json.loads(whole.stdout)["posts"], whole.stderr) == (3, "")


@pytest.mark.parametrize(("name", "encoding"), [("größe", "cp850"), ("質問", "cp932")])
def test_folder_names_that_windows_garbled_are_matched(tmp_path, name, encoding):
    files = {"channels.json": [{"id": "C1", "name": name}]}
    garbled = name.encode().decode("cp437")
    unpacked = write(tmp_path / "a", files | {f"{garbled}/2024-03-09.json": [said(1)]})
    stand_in = "#" * len(name.encode(encoding))
    with zipfile.ZipFile(packed := tmp_path / "a.zip", "w") as archive:
        archive.writestr("channels.json", json.dumps(files["channels.json"]))
        archive.writestr(f"{stand_in}/2024-03-09.json", json.dumps([said(1)]))
    packed.write_bytes(packed.read_bytes().replace(stand_in.encode(), name.encode(encoding)))
    for export in (unpacked, packed):
        assert [post.channel_name for post in load_history(export)] == [name]


def forum_post(number, cooked, **more):
    at = f"2024-03-09T10:0{number}:00.000Z"
    row = {"id": 100 + number, "username": "Ann", "created_at": at, "cooked": cooked}
    return row | {"post_number": number, "post_type": 1, "topic_id": 7, "user_id": 5, **more}


def test_a_folder_of_discourse_topics(tmp_path):
    reply = (
        '<aside class="quote"><blockquote><p>How?</p></blockquote></aside>'
        '<p><a class="mention" href="/u/ann">@Ann</a> see <a href="https://a.example">this</a></p>'
        "<pre><code>a &lt; b</code></pre>"
    )
    posts = [
        forum_post(1, "<p>How?</p>"),
        forum_post(2, reply, username="bo", name="Bo B", reply_to_post_number=1),
        forum_post(3, "<p>Staff only</p>", post_type=4),
        forum_post(4, "", post_type=3),
    ]
    topic = {"id": 7, "title": "Renewing", "category_id": 2, "archetype": "regular"}
    message = {"id": 8, "archetype": "private_message", "category_id": None}
    files = {
        "7.json": {"post_stream": {"posts": posts, "stream": list(range(6))}, **topic},
        "8.json": {"post_stream": {"posts": [forum_post(1, "Secret", topic_id=8)]}, **message},
    }
    (first, second), left_out = read(write(tmp_path, files))
    assert (first.id, first.author, first.thread, first.channel) == ("7/1", "ann", "7/1", "2")
    assert first.text == "Renewing\n\nHow?"
    assert (second.reply_to, second.mentions) == ("7/1", ("ann",))
    assert second.text.endswith("[/quote]\n@Ann see this (https://a.example)\n\n```\na < b\n```")
    assert sorted(left_out.values()) == [1, 1, 1, 2]
    assert load_history(tmp_path).people["bo"].name == "Bo B"


@pytest.mark.parametrize("renames", [{}, {"thread": "Topic ID", "text": "Raw"}])
@pytest.mark.parametrize("separator", ",;")
def test_data_explorer_rows_need_no_map(tmp_path, renames, separator):
    lines = [
        "Query 12",
        "ID,Username,Topic ID,Created At,Raw,Category ID,Hidden,Deleted At",
        "8,Ann,9,2024-03-02 09:00:00 UTC,None,2,false,",
        "9,bo,9,2024-03-02 09:30:00 UTC,Run it,2,FALSE,",
        "10,bo,9,2024-03-02 09:40:00 UTC,Spam,2,true,",
        "11,bo,9,2024-03-02 09:50:00 UTC,Oops,2,false,2024-03-03 09:00:00 UTC",
        "12,cy,10,2024-03-03 09:00:00 UTC,Between us,,false,",
    ]
    (path := tmp_path / "query.csv").write_text("\r\n".join(lines).replace(",", separator))
    posts, left_out = read(path, renames=renames)
    assert [(p.id, p.author, p.text, p.thread) for p in posts] == [
        ("8", "ann", "None", "8"),
        ("9", "bo", "Run it", "8"),
    ]
    assert left_out == {"deleted or hidden": 2, "in direct messages": 1}


@pytest.mark.parametrize(("renames", "first"), [({}, "7/1"), ({"id": "id"}, "101")])
def test_data_explorer_ids_are_a_live_accounts_unless_mapped(tmp_path, renames, first):
    lines = "101,ann,7,1,2024-03-09,How?\n102,bo,7,2,2024-03-10,Thus"
    path = tmp_path / "query.csv"
    path.write_text("id,username,topic_id,post_number,created_at,raw\n" + lines)
    asked, reply = load_history(path, renames=renames)
    assert asked.id == asked.thread == reply.thread == first


def test_a_data_explorer_cell_that_is_no_number_is_refused(tmp_path):
    path = tmp_path / "query.csv"
    path.write_text("username,topic_id,post_number,created_at,raw\nann,7,#REF!,2024-03-09,Hi")
    with pytest.raises(InputError, match="line 2: post_number '#REF!' should be a plain whole"):
        load_history(path)


def event(number, sender, content, kind="m.room.message", **more):
    where = {
        "event_id": f"${number}",
        "room_id": "!r:x",
        "origin_server_ts": 1710408600000 + number,
    }
    return {"type": kind, "sender": f"@{sender}:x", "content": content, **where, **more}


def room(*events):
    return {"room_name": "Ops", "exported_by": "Ann", "messages": list(events)}


def test_an_element_export_of_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "MAX_RECORD", 100)
    edit = {"m.relates_to": {"rel_type": "m.replace", "event_id": "$2"}}
    in_thread = {"rel_type": "m.thread", "event_id": "$2", "is_falling_back": True}
    pill = '<a href="https://matrix.to/#/%40ann%3Ax">Ann</a>: run it'
    export = room(
        event(
            1, "bo", {"membership": "join", "displayname": "Bo"}, "m.room.member", state_key="@bo:x"
        ),
        event(2, "ann", {"msgtype": "m.text", "body": "Hwo?"}),
        event(3, "ann", edit | {"m.new_content": {"body": "How?"}}),
        event(4, "bo", edit | {"m.new_content": {"body": "Forged"}}),
        event(
            5,
            "bo",
            {
                "body": "> <@ann:x> How?\n\nAnn: run it",
                "formatted_body": pill,
                "m.relates_to": in_thread | {"m.in_reply_to": {"event_id": "$2"}},
            },
        ),
        event(6, "bo", {}, unsigned={"redacted_because": {}}),
        event(7, "ci", {"msgtype": "m.notice", "body": "Build passed"}),
        None,
    )
    (asked, reply), left_out = read(write(tmp_path, {"a.json": export}) / "a.json")
    assert (asked.text, asked.created_at, asked.channel_name) == ("How?", 1710408600.002, "Ops")
    assert (reply.text, reply.thread, reply.reply_to) == ("Ann: run it", "$2", None)
    assert reply.mentions == ("@ann:x",)
    assert sum(left_out.values()) == 6


def test_an_invite_only_room_is_read_only_on_the_owners_word(tmp_path):
    rule = event(1, "ann", {"join_rule": "invite"}, "m.room.join_rules")
    export = write(tmp_path, {"export.json": room(rule, event(2, "ann", {"body": "Hi"}))})
    with pytest.raises(InputError, match=r"2 in encrypted or invite-only rooms: Ops.*--public"):
        load_history(export)
    assert load_history(export, public=["Ops"]).as_of(2e9).post("$2")
    kept = load_history(export, private=["Ops"])
    assert (kept.as_of(2e9).post("$2"), kept.as_of(2e9, ["!r:x"]).post("$2").text) == (None, "Hi")
