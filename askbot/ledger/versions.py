"""A ledger carries its format version, and an older one is migrated when it is opened."""

from pathlib import Path

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect

from askbot.contracts.errors import InputError

from .schema import metadata

MIGRATIONS = Path(__file__).parent / "migrations"
VERSIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))

# Alembic's own table. Reading it here spares a current ledger the time to import Alembic.
_stamp = Table("alembic_version", MetaData(), Column("version_num", String(32), primary_key=True))


def bring_up_to_date(db: Connection, name: str) -> None:
    tables = inspect(db).get_table_names()
    if _stamp.name not in tables:
        if set(tables) & set(metadata.tables):
            raise InputError(f"{name} holds another program's tables; give askbot its own database")
        metadata.create_all(db, checkfirst=False)
        _stamp.create(db)
        db.execute(_stamp.insert().values(version_num=VERSIONS[-1]))
        return
    version = db.execute(_stamp.select()).scalar()
    if version not in VERSIONS:
        raise InputError(
            f"{name} has format {version}, and this askbot reads up to {VERSIONS[-1]}; "
            "upgrade askbot to open it"
        )
    if version != VERSIONS[-1]:
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")
