"""A new, empty database on the server that ASKBOT_TEST_POSTGRES names. `.ci/run` starts one."""

import os
import uuid
from contextlib import contextmanager

from sqlalchemy import make_url

from tests.support import missing


@contextmanager
def new_database():
    server = os.environ.get("ASKBOT_TEST_POSTGRES")
    if not server:
        missing("needs ASKBOT_TEST_POSTGRES, such as postgresql://postgres@127.0.0.1/postgres")
    import psycopg

    name = f"askbot_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def drop_connections(db):
    """Everyone else's to this database, as a restart of the server would."""
    others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
    assert db.exec_driver_sql(f"SELECT pg_terminate_backend(pid) FROM {others}").all()
