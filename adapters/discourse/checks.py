"""What `askbot check` proves about a forum, without posting."""

from askbot.contracts.adapter import Finding
from askbot.contracts.errors import suggest
from askbot.contracts.wording import count

from .client import NOTIFICATIONS
from .poller import Poller


async def findings(poller: Poller) -> list[Finding]:
    client, categories = poller.client, poller.reader.categories
    options = client.options
    await client.rows(NOTIFICATIONS, "notifications")
    found = [Finding(True, f"signed in to {options.url} as {options.username}")]
    found.append(Finding(True, "the key can read; it can post only if its scope is Global"))

    await categories.refresh()
    numbers = {row.get("category_id") for row in await poller.latest()} | categories.listed.keys()
    readable = [number for number in numbers if await categories.place(number)]
    if numbers and not readable:
        cure = "let the key read /site.json, or list them in `restricted_categories`"
        found.append(Finding(False, f"no category is known to be public; {cure}"))
    else:
        found.append(Finding(True, f"reads {count(len(readable), 'category', 'categories')}"))
    slugs = [category.get("slug", "") for category in categories.listed.values()]
    for name in sorted(categories.wanted):
        if not await categories.named(name):
            cure = f"Add it to a group that can, or mend the name. {suggest(name, slugs)}"
            found.append(Finding(False, f"{options.username} cannot see category '{name}'. {cure}"))

    bot = (await client.get(f"/u/{options.username}.json") or {}).get("user", {})
    staff = bot.get("admin") or bot.get("moderator")
    if options.ask_in == "message" and bot.get("can_send_private_messages") is False:
        cure = 'raise its trust level, or set `ask_in = "topic"`'
        found.append(Finding(False, f"{options.username} may not send private messages; {cure}"))
    if bot.get("trust_level") == 0 and not staff:
        cure = "it cannot post most links or mentions, as from trust level 1; raise it to level 2"
        found.append(Finding(False, f"{options.username} is a new user, so {cure}"))
    if bot.get("trust_level") == 1 and not staff:
        limits = "10 replies and 3 topics in the day after its first post"
        found.append(Finding(True, f"below trust level 2, {options.username} may write {limits}"))
    if options.link_by_email and bot and not staff:
        cure = f"make {options.username} an admin, or turn `link_by_email` off"
        found.append(Finding(False, f"only staff can read email addresses; {cure}"))
    return found
