"""A ledger carries its format version. An older one is migrated once nothing else has it open."""

from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, text

from askbot.contracts.errors import InputError

from .schema import metadata

MIGRATIONS = Path(__file__).parent / "migrations"
VERSIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))

# Alembic's own table. Reading it here spares a current ledger the time to import Alembic.
_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))

# Sessions that could write to the ledger. Those that share this one's name are of this version
# of askbot, and are waiting for the same migration.
_OTHER_WRITERS = text(
    "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
    "AND application_name <> current_setting('application_name') "
    "AND has_table_privilege(usesysid, 'outbox', 'INSERT')"
)


def create_or_check(db: Connection, name: str) -> bool:
    """Create the tables of a new ledger, and refuse a newer one. False if it needs migrating."""
    tables = inspect(db).get_table_names()
    if _stamp.name not in tables:
        if set(tables) & set(metadata.tables):
            raise InputError(f"{name} holds another program's tables; give askbot its own database")
        metadata.create_all(db, checkfirst=False)
        _stamp.create(db)
        db.execute(_stamp.insert().values(version_num=VERSIONS[-1]))
        return True
    version = db.execute(_stamp.select()).scalar()
    if version not in VERSIONS:
        raise InputError(
            f"{name} has format {version}, and this askbot reads up to {VERSIONS[-1]}; "
            "upgrade askbot to open it"
        )
    return bool(version == VERSIONS[-1])


def migrate_if_alone(db: Connection) -> bool:
    """False if PostgreSQL has other sessions. On SQLite the caller holds the file's lock."""
    if db.dialect.name == "postgresql" and db.scalar(_OTHER_WRITERS):
        return False
    migrate(db)
    return True


def migrate(db: Connection, to: str = "head") -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, to)
