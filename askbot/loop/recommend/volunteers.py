"""Who has offered to take a question's topic, or is named by the owner to look after it."""

from askbot.config.settings import Settings
from askbot.contracts.records import Who
from askbot.ledger import Connection, people

from .topics import is_about


def volunteers(db: Connection, settings: Settings, account: str, question: str) -> dict[str, str]:
    """Each such person on the account, with the grounds that a requester may be shown."""
    found = {}
    for consent in people.with_topics(db):
        wanted = (topic for topic in consent.topics if is_about(question, topic))
        if consent.who.account == account and (topic := next(wanted, None)):
            found[consent.who.person] = f"volunteered for {topic}"
    for topic, names in settings.requests.stewards.items():
        if is_about(question, topic):
            stewards = (
                who for name in names for who in stewards_named(db, settings, account, name)
            )
            found |= {who.person: f"looks after {topic}" for who in stewards}
    return found


def stewards_named(db: Connection, settings: Settings, account: str, name: str) -> list[Who]:
    """A name is a handle or an id, perhaps after `account:`. The bot must have seen its profile."""
    prefix, _, rest = name.partition(":")
    if prefix in settings.accounts and rest:
        if prefix != account:
            return []
        name = rest
    return people.with_handle(db, account, name) or list(people.profiles(db, [Who(account, name)]))
