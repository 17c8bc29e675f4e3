"""Every format that was ever released still opens, and a newer one is refused."""

import json
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from askbot.contracts.errors import InputError
from askbot.ledger import Ledger, versions
from askbot.ledger.schema import metadata
from askbot.models import files, load_model
from tests.fixtures.make import FOLDER, KINDS, ledger_content, model_content


def expected(fixture):
    return json.loads(fixture.with_suffix(".json").read_text())


def load_dump(version, path):
    with closing(sqlite3.connect(path)) as db:
        db.executescript((FOLDER / f"ledger-{version}.sql").read_text(encoding="utf-8"))
    return f"sqlite:///{path}"


def schema_changes(db):
    return compare_metadata(MigrationContext.configure(db), metadata)


@pytest.mark.parametrize("version", versions.VERSIONS)
def test_a_ledger_of_each_format_opens_and_matches_the_schema(version, tmp_path):
    with closing(Ledger(load_dump(version, tmp_path / "old.db"))) as ledger:
        assert ledger.transact(False, schema_changes) == [], "schema.py needs a migration"
        assert ledger.transact(False, ledger_content) == expected(FOLDER / f"ledger-{version}")
        with closing(Ledger()) as copy:
            ledger.copy_to(copy)  # every row of every table is decoded
            assert copy.transact(False, ledger_content)["stopped"]


def test_a_migration_runs_whole_or_not_at_all(database_url, tmp_path, monkeypatch):
    Ledger(database_url).close()
    scripts = tmp_path / "migrations"
    shutil.copytree(versions.MIGRATIONS, scripts)
    script = (
        f"from alembic import op\nrevision, down_revision = '9000', {versions.VERSIONS[-1]!r}\n"
        "def upgrade():\n    op.execute('ALTER TABLE marks ADD COLUMN extra TEXT')\n"
    )
    monkeypatch.setattr(versions, "MIGRATIONS", scripts)
    monkeypatch.setattr(versions, "VERSIONS", [*versions.VERSIONS, "9000"])
    (scripts / "versions/9000_next.py").write_text(script + "    1 / 0\n")
    with pytest.raises(ZeroDivisionError):
        Ledger(database_url)
    (scripts / "versions/9000_next.py").write_text(script)
    with closing(Ledger(database_url)) as ledger:
        assert [change[0] for change in ledger.transact(False, schema_changes)] == ["remove_column"]

    monkeypatch.undo()
    with pytest.raises(InputError, match=r"has format 9000.*upgrade askbot"):
        Ledger(database_url)


async def test_a_newer_ledger_or_backup_is_refused_by_name(site):
    load_dump(versions.VERSIONS[-1], newer := site.folder / "newer.db")
    with closing(sqlite3.connect(newer)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '9000'")
    assert "newer.db has format 9000" in (await site.command("restore", newer, expect=2)).stderr
    newer.rename(site.folder / "askbot.db")
    assert "askbot.db has format 9000" in (await site.command("run", expect=2)).stderr


def test_a_ledger_is_readable_by_its_owner_alone(tmp_path):
    with closing(Ledger(f"sqlite:///{tmp_path}/askbot.db")):
        modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()}
    assert modes == dict.fromkeys(("askbot.db", "askbot.db-wal", "askbot.db-shm"), 0o600)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("version", range(1, files.FORMAT_VERSION + 1))
def test_a_model_of_each_format_opens_and_predicts_the_same(kind, version):
    fixture = FOLDER / f"{kind}-{version}.model"
    assert model_content(fixture) == pytest.approx(expected(fixture), rel=1e-4)


def test_a_newer_model_is_refused(tmp_path, monkeypatch):
    model = load_model()
    with monkeypatch.context() as patch:
        patch.setattr(files, "FORMAT_VERSION", files.FORMAT_VERSION + 1)
        model.save(tmp_path / "newer.model")
    with pytest.raises(InputError, match=r"newer\.model: a newer askbot saved this"):
        load_model(tmp_path / "newer.model")
