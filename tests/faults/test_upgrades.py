"""A ledger of any released format is migrated whole, and never under a running process."""

import json
import re
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import pytest
from sqlalchemy import inspect

from askbot.contracts.errors import InputError
from askbot.ledger import (
    Ledger,
    LedgerUnavailable,
    consent_changes,
    database,
    pauses,
    timers,
    versions,
)
from askbot.ledger.schema import metadata
from tests.fixtures.make import FOLDER, ledger_content
from tests.postgres import new_database

RELEASED = sorted(path.stem.removeprefix("ledger-") for path in FOLDER.glob("ledger-*.json"))

# Tables and columns whose values a migration moves or rewrites on purpose.
REWRITTEN = {"alembic_version", "marks", "accounts.restore_cursor", "inquiries.hungry_at"}


def connect(url):
    """As any other program would, such as an older askbot."""
    if url.startswith("sqlite"):
        return closing(sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None))
    import psycopg

    return closing(psycopg.connect(url, autocommit=True))


def load_release(url, version="0001"):
    """Fill an empty database with the ledger that a release wrote."""
    script = (FOLDER / f"ledger-{version}.{url.partition(':')[0]}.sql").read_text("utf-8")
    with connect(url) as db:
        if url.startswith("sqlite"):
            db.executescript(f"PRAGMA journal_mode = WAL; {script}")
        else:
            db.execute(script)
    return url


def unopened(url, work, *arguments):
    with closing(Ledger(url, inline=True, later=True)) as ledger:
        return ledger.transact(True, work, *arguments)


def structure(db):
    """Every column, key and index, and what SQLite says only in a table's own SQL."""
    found, inspector = set(), inspect(db)
    for table in inspector.get_table_names():
        for c in inspector.get_columns(table):
            serial = "nextval" in (c["default"] or "")
            found.add((table, c["name"], str(c["type"]), c["nullable"], serial))
        found.add((table, "key", *inspector.get_pk_constraint(table)["constrained_columns"]))
        for unique in inspector.get_unique_constraints(table):
            found.add((table, "unique", *unique["column_names"]))
    if db.dialect.name == "postgresql":
        indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' AND indexname !~ "
        return found | set(db.exec_driver_sql(indexes + "'_pk(ey|c)$'").scalars())
    for kind, name, sql in db.exec_driver_sql("SELECT type, name, sql FROM sqlite_master"):
        if kind == "index" and sql:
            found.add(sql.replace('"', ""))
        found |= {(name, word) for word in re.findall("AUTOINCREMENT|WITHOUT ROWID", sql or "")}
    return found


def last_ids(db):
    sequences = "sqlite_sequence"
    if db.dialect.name == "postgresql":
        sequences = "(SELECT sequencename, last_value FROM pg_sequences) AS sequences"
    return {tuple(row) for row in db.exec_driver_sql(f"SELECT * FROM {sequences}")}


def stored_rows(db):
    tables = [name for name in inspect(db).get_table_names() if name not in REWRITTEN]
    return {t: db.exec_driver_sql(f"SELECT * FROM {t}").mappings().all() for t in tables}


def holds(new, old):
    """Does a value, as today's code reads it, hold all that was stored? It may have more fields."""
    if isinstance(old, str) and not isinstance(new, str):
        old = json.loads(old) if old[:1] in "{[" else old.split(":", 1)
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def lost_rows(db, before):
    lost = []
    for table, old_rows in before.items():
        rows = db.execute(metadata.tables[table].select()).mappings()
        rows = msgspec.json.decode(msgspec.json.encode([dict(row) for row in rows]))
        for old in old_rows:
            kept = {
                name: value for name, value in old.items() if f"{table}.{name}" not in REWRITTEN
            }
            if not any(holds(row, kept) for row in rows):
                lost.append((table, kept))
    return lost


@pytest.fixture
def second_url(database_url, tmp_path):
    """Another empty database of the same kind."""
    if database_url.startswith("sqlite"):
        yield f"sqlite:///{tmp_path / 'second.db'}"
    else:
        with new_database() as url:
            yield url


def faults_of_upgrade(url, second_url, version):
    load_release(url, version)
    rows, ids = unopened(url, stored_rows), unopened(url, last_ids)
    assert all(rows.values()), "the fixture must have rows in every table"
    with closing(Ledger(url)) as migrated, closing(Ledger(second_url)) as new:
        return [
            *(migrated.transact(False, structure) ^ new.transact(False, structure)),
            *(ids - migrated.transact(False, last_ids)),
            *migrated.transact(False, lost_rows, rows),
        ]


@pytest.mark.parametrize("version", RELEASED)
def test_a_released_ledger_migrates_to_the_schema_and_loses_nothing(
    version, database_url, second_url
):
    assert faults_of_upgrade(database_url, second_url, version) == []
    expected = json.loads((FOLDER / f"ledger-{version}.json").read_text())
    assert unopened(database_url, ledger_content) == expected


def test_what_the_second_format_moves_arrives(database_url):
    with closing(Ledger(load_release(database_url))) as ledger:
        assert ledger.transact(False, pauses.names) == {"wait"}
        assert list(ledger.transact(False, timers.of, "campaign")) == ["daily"]
        assert list(ledger.transact(False, timers.of, "retention")) == ["town"]
        choices = ledger.transact(False, consent_changes.everything)
    assert [(one.who.person, one.kind) for one in choices] == [
        *(("cam2", "snooze"), ("cam2", "limit"), ("hal7", "stop"))
    ]


@pytest.mark.parametrize("version", RELEASED)
def test_the_migrations_spell_out_each_released_format(version, database_url, second_url):
    unopened(database_url, versions.migrate, version)
    released = unopened(load_release(second_url, version), structure)
    assert unopened(database_url, structure) == released


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    """A function that sets the body of one more migration."""
    scripts = shutil.copytree(versions.MIGRATIONS, tmp_path / "migrations")
    head = f"from alembic import op\nrevision, down_revision = '9000', {versions.VERSIONS[-1]!r}\n"

    def write(body):
        (scripts / "versions/9000_next.py").write_text(f"{head}def upgrade():\n    {body}\n")
        monkeypatch.setattr(versions, "MIGRATIONS", scripts)
        monkeypatch.setattr(versions, "VERSIONS", sorted({*versions.VERSIONS, "9000"}))

    return write


@pytest.mark.parametrize(
    ("mistake", "noticed"),
    [
        ("with op.batch_alter_table('inquiries', recreate='always'): pass", "AUTOINCREMENT"),
        ("op.drop_index('outbox_held')", "outbox_held"),
        ("op.execute('DELETE FROM consents WHERE stopped_at > 0')", "town:hal7"),
        ("""op.execute("UPDATE inquiries SET brief = replace(brief, 'choices', 'x') """
         """, answer = replace(answer, 'voices', 'x')")""", "voices"),
    ],
)  # fmt: skip
def test_a_careless_migration_is_noticed(mistake, noticed, next_migration, tmp_path):
    next_migration(mistake)
    urls = (f"sqlite:///{tmp_path / name}" for name in ("old.db", "new.db"))
    assert noticed in str(faults_of_upgrade(*urls, "0001"))


def test_a_migration_runs_whole_or_not_at_all(database_url, next_migration, monkeypatch):
    Ledger(database_url).close()
    before, step = unopened(database_url, structure), "op.execute('ALTER TABLE links ADD x TEXT')"
    next_migration(f"{step}; 1 / 0")
    with pytest.raises(ZeroDivisionError):
        Ledger(database_url)
    assert unopened(database_url, structure) == before
    next_migration(step)
    Ledger(database_url).close()
    assert unopened(database_url, structure) > before

    monkeypatch.undo()
    with pytest.raises(InputError, match=r"has format 9000.*upgrade askbot"):
        Ledger(database_url)


def test_a_ledger_is_not_migrated_while_an_idle_process_has_it_open(database_url, monkeypatch):
    version = "SELECT version_num FROM alembic_version"
    with connect(load_release(database_url)) as old_bot:
        old_bot.execute(version).fetchall()
        with monkeypatch.context() as patch:
            patch.setattr(database, "MIGRATION_PATIENCE", 0.2)
            with pytest.raises(LedgerUnavailable, match="stop every askbot"):
                Ledger(database_url)
        assert old_bot.execute(version).fetchall() == [("0001",)]
    monkeypatch.setattr(database, "MIGRATION_PATIENCE", 60)
    with ThreadPoolExecutor(3) as workers:  # those that start together do not block each other
        for ledger in list(workers.map(Ledger, [database_url] * 3)):
            ledger.close()
    with connect(database_url) as db:
        assert db.execute(version).fetchall() == [(versions.VERSIONS[-1],)]


async def test_a_newer_ledger_or_backup_is_refused_by_name(site):
    newer = site.folder / "newer.db"
    with connect(load_release(f"sqlite:///{newer}")) as db:
        db.execute("UPDATE alembic_version SET version_num = '9000'")
    assert "newer.db has format 9000" in (await site.command("restore", newer, expect=2)).stderr
    newer.rename(site.folder / "askbot.db")
    assert "askbot.db has format 9000" in (await site.command("run", expect=2)).stderr
