"""Profiles, links between identities, and consent."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, bindparam, select, true

from askbot.contracts.records import Person, Who

from . import sql
from .rows import Consent
from .schema import consents, links, people, posts

_other = links.alias()
_LINKED = (
    select(links.c.who, _other.c.who)
    .join(_other, (_other.c.human == links.c.human) & (_other.c.who != links.c.who))
    .where(sql.among(links.c.who, "whos"))
)
_ANY_LINK = select(links.c.human).limit(1)
_PROFILES = select(people.c.who, people.c.body).where(sql.among(people.c.who, "whos"))
_CHANGED = select(people.c.who, people.c.body).where(
    people.c.account == bindparam("account"),
    people.c.revision.between(bindparam("first"), bindparam("last")),
)
_CONSENTS = consents.select().where(sql.among(consents.c.who, "whos"))
_FORGOTTEN = select(consents.c.who).where(consents.c.forgotten == true())


def store(db: Connection, account: str, revision: int, profiles: Iterable[Person]) -> None:
    rows = [
        {
            "who": Who(account, person.id),
            "account": account,
            "revision": revision,
            "handle": person.handle.casefold(),
            "body": replace(person, email=None),
        }
        for person in profiles
    ]
    sql.upsert(db, people, rows, only_if="people.body IS NULL OR people.body <> excluded.body")


def erase(db: Connection, who: Who, revision: int) -> None:
    sql.change(db, people, who, revision=revision, handle="", body=None)


def without_posts(db: Connection, account: str) -> list[Who]:
    authors = set(db.scalars(select(posts.c.author).filter_by(account=account).distinct()))
    known = select(people.c.who).where(people.c.account == account, people.c.body.is_not(None))
    return [who for who in db.scalars(known) if who.person not in authors]


def changed(db: Connection, account: str, first: int, last: int) -> dict[str, Person | None]:
    found = db.execute(_CHANGED, {"account": account, "first": first, "last": last})
    return {who.person: body for who, body in found}


def profiles(db: Connection, whos: Collection[Who]) -> dict[Who, Person]:
    if not whos:
        return {}
    return {who: body for who, body in db.execute(_PROFILES, {"whos": list(whos)}) if body}


def with_handle(db: Connection, account: str, handle: str) -> list[Who]:
    handle = handle.removeprefix("@").casefold()
    named = select(people.c.who).filter_by(account=account, handle=handle)
    return list(db.scalars(named)) if handle else []


def link(db: Connection, pairs: Iterable[tuple[Who, str]]) -> None:
    sql.insert_new(db, links, [{"who": who, "human": human} for who, human in pairs])


def unlink(db: Connection, prefix: str) -> None:
    db.execute(links.delete().where(links.c.human.startswith(prefix)))


def aliases(db: Connection, whos: Collection[Who]) -> dict[Who, set[Who]]:
    """For each of those who are linked, their other identities, however indirectly."""
    neighbours: dict[Who, set[Who]] = defaultdict(set)
    frontier = set(whos) if db.execute(_ANY_LINK).first() else set()
    while frontier:
        found = db.execute(_LINKED, {"whos": list(frontier)}).all()
        for who, other in found:
            neighbours[who].add(other)
        frontier = {other for _, other in found} - neighbours.keys()
    linked = {}
    for who in neighbours.keys() & whos:
        group = {who}
        while more := set().union(*(neighbours[member] for member in group)) - group:
            group |= more
        linked[who] = group - {who}
    return linked


def identities(db: Connection, who: Who) -> list[Who]:
    """This identity, then those linked to it."""
    return [who, *sorted(aliases(db, [who]).get(who, ()))]


def consent(db: Connection, whos: Sequence[Who]) -> dict[Who, Consent]:
    return {c.who: c for c in sql.records(Consent, db.execute(_CONSENTS, {"whos": whos}))}


def change_consent(db: Connection, who: Who, **values: object) -> None:
    """What one identity chooses holds for all that are linked to it."""
    whos = identities(db, who)
    stored = consent(db, whos)
    sql.upsert(db, consents, [asdict(stored.get(one, Consent(one))) | values for one in whos])


def with_topics(db: Connection) -> list[Consent]:
    """Everyone who has named topics that they would like to be asked about."""
    return sql.records(Consent, db.execute(consents.select().where(consents.c.topics != ())))


def forgotten(db: Connection) -> set[Who]:
    return set(db.scalars(_FORGOTTEN))
