import gzip
import json
import zipfile
from datetime import UTC, datetime

import pytest
from msgspec import Struct

from askbot.contracts.errors import InputError
from askbot.contracts.records import Outcome, Person, Post
from askbot.history.archive import rows
from askbot.history.archive.files import (
    load_history,
    read_answerers,
    read_asks,
    read_posts,
    read_questions,
    read_records,
    write_people,
    write_posts,
)
from tests.support import python

AT = datetime(2024, 3, 14, 9, 30, tzinfo=UTC).timestamp()
POST = Post("1", "ann", AT, "Hi, café")
HEADER = "id,author,created_at,text\n"
ROW = '1,ann,2024-03-14T09:30:00Z,"Hi, café"\n'
LINE = '{"id": "1", "author": "ann", "created_at": "2024-03-14T09:30:00Z", "text": "Hi, café"}\n'


@pytest.fixture
def saved(tmp_path):
    def save(content, name="posts.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        HEADER + ROW,
        "\ufeff" + (HEADER + ROW).replace("\n", "\r\n"),
        (HEADER + ROW).replace("\n", "\r"),
        "sep=;\nID;Author;Created At;Text;\n1.0;ann ;14.03.2024 09:30;Hi, café;\n;;;;\n",
        "Posts for March\n\ntext\tcreatedAt\tauthor\tid\nHi,\xa0cafe\u0301\t1710408600\tann\t1\n",
        'id, author, created_at, text\n1, ann, 3/14/24 9:30 AM, "Hi, café"\n',
        HEADER + "\n" + ROW + HEADER,
        "id,author,created_at,text,thread,mentions,audience\n" + ROW[:-1] + ",NULL,[],all\n",
        gzip.compress((HEADER + ROW).encode()),
        LINE,
        "\ufeff\n" + LINE + "  \n",
        LINE.replace('"1"', "1").replace('"2024-03-14T09:30:00Z"', "1710408600000"),
        LINE.replace("author", "Author").replace("}", ', "thread": NaN, "media": null}'),
        json.dumps([json.loads(LINE)], indent=2),
    ],
)
def test_every_way_of_saving_gives_the_same_post(saved, content):
    assert list(read_posts(saved(content, "posts.txt"))) == [POST]


@pytest.mark.parametrize(
    "spelling",
    [
        "2024-03-14 09:30",
        "2024-03-14T15:00:00+0530",
        "2024-03-14 09:30:00 UTC",
        "2024/03/14 09:30",
        "14/03/2024 09:30",
        "March 14, 2024 5:30am EDT",
        "Thu Mar 14 09:30:00 +0000 2024",
        "Thu Mar 14 2024 10:30:00 GMT+0100 (Central European Time)",
        "20240314093000",
        "1710408600.000000",
        "1710408600000000",
    ],
)
def test_spellings_of_one_time(saved, spelling):
    [post] = read_posts(saved(f'{HEADER}1,ann,"{spelling}",hi'))
    assert post.created_at == AT


def test_a_time_without_a_zone_is_utc_anywhere_and_streaming_needs_no_numpy(saved):
    path = saved(f"{HEADER}1,a,2024-03-14 09:30,x\n2,a,14 Mar 2024 9:30,x\n")
    code = (
        "import sys; from askbot.history.archive.files import read_posts;"
        "print({p.created_at for p in read_posts(sys.argv[1])}, 'numpy' in sys.modules)"
    )
    assert python(code, path, TZ="Asia/Tokyo") == f"{{{AT}}} False\n"


@pytest.mark.parametrize(("later", "month"), [("13/02/2024", 2), ("02/13/2024", 1)])
def test_other_dates_settle_day_and_month(saved, later, month):
    first, _ = read_posts(saved(f"{HEADER}1,a,01/02/2024,x\n2,a,{later},x\n"))
    assert datetime.fromtimestamp(first.created_at, UTC).month == month


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "1,a,01/02/2024,x", "line 2: created_at '01/02/2024' could be day/month"),
        (HEADER + "1,a,13/02/2024,x\n2,a,02/13/2024,x", "line 3: .*other way round"),
        (HEADER + "1,a,45365.39,x", "line 2: .*spreadsheet"),
        (HEADER + "1,a,March 14,x", "not a whole date"),
        (HEADER + "1,a,2024-03-14 09:30 CST,x", "CST, that is unknown or ambiguous"),
        (HEADER + "1.23457E+17,a,2024-03-14,x", "lost digits"),
        (HEADER + "1,,2024-03-14,x", "line 2: author '' is empty"),
        (HEADER + "1,a,2024-03-14,Hi, you", "line 2: has 5 cells"),
        (HEADER + "1,a,2024-03-14", "line 2: has 3 cells"),
        (HEADER + '1,a,2024-03-14,"Hi\n2,b,2024-03-14,x', "line 2: a quote is not closed"),
        (HEADER + "1,a,2024-03-14,x\n1,b,2024-03-14,y", "different posts have the id '1'"),
        ("id,user,created_at,text\n", "line 1: there is no 'author'.*--map author=COLUMN"),
        ("id,author,created_at,text,text\n", "2 columns called 'text'"),
        pytest.param(LINE * 3000 + LINE[:40], "line 3001: this is not JSON", id="cut short"),
        pytest.param('{"a":' + "[" * 100_000, "nested", id="deep"),
        ((HEADER + ROW).encode("cp1252"), "is not UTF-8"),
        (gzip.compress(LINE.encode(), mtime=0)[:-9], "cut short"),
        (b"PK\x03\x04", "workbook"),
        ("", "holds no records"),
    ],
)
def test_bad_files_are_refused_with_the_cause(saved, content, message):
    with pytest.raises(InputError, match=rf"posts\.csv.*({message})"):
        load_history(saved(content))


def test_renames(saved):
    path = saved(LINE.replace("author", "user_id"), "posts.jsonl")
    assert list(read_posts(path, {"author": "user_id"})) == [POST]
    with pytest.raises(InputError, match="Did you mean 'author'"):
        list(read_posts(path, {"auther": "user_id"}))
    with pytest.raises(InputError, match="no record has 'room'"):
        list(read_posts(path, {"author": "user_id", "channel": "room"}))


@pytest.mark.parametrize("cell", ['["bo", "cy"]', "['bo', 'cy']", "bo, cy", "bo|cy", "bo cy"])
def test_lists_in_one_cell(cell):
    [post] = load_history([{**json.loads(LINE), "mentions": cell}])
    assert post.mentions == ("bo", "cy")


def test_mentions_come_from_the_text_when_none_are_listed(saved):
    history = load_history(saved(HEADER + ROW + "2,bo,2024-03-15,@Ann ask x@bo.example or @nobody"))
    assert history.get("2").mentions == ("ann",)


def test_records_and_data_frames():
    class Frame:
        def to_dict(self, orient):
            at = datetime.fromisoformat("2024-03-14T09:30")
            row = {"id": 1.0, "author": "ann", "created_at": at, "text": "Hi, café"}
            return {"records": [{**row, "thread": float("nan")}]}[orient]

    assert list(load_history(Frame())) == list(load_history([POST])) == [POST]
    with pytest.raises(InputError, match="record 2: there is no 'text'"):
        load_history([POST, {"id": 2, "author": "bo", "created_at": AT}])


def test_a_bad_cell_is_found_on_its_own_line_among_rows_of_several_shapes(saved):
    rows = [{**json.loads(LINE), "id": n, **({"Thread": 1} if n % 3 else {})} for n in range(700)]
    rows[601]["Thread"] = ["1"]
    with pytest.raises(InputError, match=r"line 602: Thread \['1'\] should be one piece of text"):
        load_history(saved("\n".join(map(json.dumps, rows))))


def test_a_header_cannot_drive_the_terminal(saved):
    with pytest.raises(InputError, match=r"among: id, \\x1b\[2Jwho, created_at"):
        load_history(saved("id,\x1b[2Jwho,created_at,text\n"))


@pytest.mark.parametrize("topics", [(70, 80, 80), (1, 9, 9), (2, 1, 1), ("a", "b", "b")])
def test_a_threads_earliest_post_opens_it_whatever_the_thread_is_called(saved, topics):
    lines = [f"{n},ann,2024-03-1{n},hi,{topic}\n" for n, topic in enumerate(topics, 1)]
    path = saved("id,author,created_at,text,topic\n" + "".join(reversed(lines)))
    assert [p.thread for p in load_history(path, renames={"thread": "topic"})] == ["1", "2", "2"]


def test_replies_to_a_post_from_before_the_archive_open_nothing(saved):
    lines = "1,a,2024-03-11,x,1\n2,b,2024-03-12,x,1\n3,b,2024-03-13,x,0\n"
    history = load_history(saved(HEADER.replace("\n", ",thread\n") + lines))
    assert [post.thread for post in history] == ["1", "1", "0"]


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("a.mbox", "From a@b.example Sat Mar  9 16:00:00 2024\nFrom: A\n\nHi", "a mailbox"),
        ("tweets.js", 'window.YTD.tweets.part0 = [{"tweet": {}}]', "part of an X"),
        ("a.json", '{"guild": {}, "channel": {}, "messages": []}', "a Discord export"),
        ("result.json", '{"id": 1, "messages": [{"date_unixtime": "1"}]}', "a Telegram export"),
        ("2024-03-09.json", '[{"user": "U1", "ts": "1.5", "text": ""}]', "one file of a Slack"),
        ("chat.txt", "[09/03/2024, 16:00:00] Ann: Hi", "a chat log"),
        ("a.html", "\ufeff<!DOCTYPE html><html>", "a web page"),
        ("a.tar.gz", gzip.compress(b"\xff" * 257 + b"ustar", mtime=0), "a tar"),
    ],
)
def test_other_formats_are_named(saved, name, content, what):
    with pytest.raises(InputError, match=f"{name}: is {what}.*askbot does not read") as refusal:
        load_history(saved(content, name))
    assert "--map" not in str(refusal.value)


def test_half_an_emoji_does_not_spoil_a_post(saved):
    [post] = read_posts(saved(LINE.replace("café", "\\ud83d")))
    assert post.text == "Hi, \ufffd"


def test_an_array_on_one_long_line(saved):
    records = [{**json.loads(LINE), "id": n, "text": "word " * n} for n in range(500)]
    posts = read_posts(saved(json.dumps(records), "posts.json"))
    assert [(post.id, post.text) for post in posts] == [(str(r["id"]), r["text"]) for r in records]


@pytest.mark.parametrize("start", ['{"text": "', HEADER + '1,a,2024-03-14,"'])
def test_a_record_past_the_limit_is_refused(saved, monkeypatch, start):
    monkeypatch.setattr(rows, "MAX_RECORD", 100_000)
    with pytest.raises(InputError, match="over 100,000 characters"):
        load_history(saved(start + "a" * 500_000))


def test_bombs_are_refused(saved, tmp_path):
    blank = b" " * 2**24
    with pytest.raises(InputError, match="times its size"):
        load_history(saved(gzip.compress(blank) * 200, "posts.jsonl.gz"))
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("channels.json", blank)
    with pytest.raises(InputError, match="times its size"):
        load_history(tmp_path / "export.zip")


@pytest.mark.parametrize(
    ("columns", "cells", "expected"),
    [
        (";replied_after_s", ";12,5", Outcome("ann", AT, "", 12.5)),
        (";replied_after_s", ";1.234,5", Outcome("ann", AT, "", 1234.5)),
        (";replied_after_s", ";0", Outcome("ann", AT, "", 0.0)),
        (";replied_after_s", ";", Outcome("ann", AT)),
        (";replied", ";TRUE", Outcome("ann", AT, "", 172_800.0, timed=False)),
        (";replied", ";no", Outcome("ann", AT, timed=False)),
        ("", "", Outcome("ann", AT, watched=0)),
    ],
)
def test_asks(saved, columns, cells, expected):
    assert read_asks(saved(f"person;asked_at{columns}\nann;{AT}{cells}\n")) == [expected]


def test_an_ambiguous_number_is_not_guessed(saved):
    with pytest.raises(InputError, match=r"line 2: .*decimal or thousands"):
        read_asks(saved(f"person;asked_at;replied_after_s\nann;{AT};1.234\n"))


def test_questions_keep_their_answerers_apart(saved):
    path = saved('{"id": 7, "text": "How?", "answerers": ["bo", 3]}', "questions.jsonl")
    [question] = read_questions(path)
    assert (question.id, question.created_at) == ("7", None)
    assert read_answerers(path) == {"7": ("bo", "3")}


class Said(Struct):
    text: str = ""


class Gathered(Struct):
    replies: list[Said]


def test_nested_records_keep_words_that_look_like_blanks(saved):
    path = saved('{"replies": [{"Text": "None"}, {"text": 20}, {"text": null}]}')
    assert list(read_records(path, Gathered)) == [Gathered([Said("None"), Said("20"), Said("")])]


@pytest.mark.parametrize("ending", ["jsonl", "jsonl.gz"])
def test_what_is_appended_reads_back_without_anything_private(tmp_path, ending):
    reply = Post("2", "bo", AT + 1, "", "C1", "1", "1", ("ann",), media=True, channel_name="ops")
    write_posts(tmp_path / f"posts.{ending}", [POST])
    write_posts(tmp_path / f"posts.{ending}", [reply, Post("3", "bo", AT, "x", audience="G1")])
    write_people(tmp_path, [Person("ann", followers=0, email="ann@example.com")])
    history = load_history(tmp_path)
    assert list(history) == [POST, reply]
    assert history.people == {"ann": Person("ann", followers=0)}
    assert "example.com" not in (tmp_path / "people.jsonl").read_text()
