"""Put a loop together from settings. Every plugin and template is checked here, up front."""

import secrets
import time
from collections.abc import Iterator

from askbot.config.explain import validate
from askbot.config.plugins import build_plugin, load_encoder, load_plugin, load_reader
from askbot.config.secrets import secrets_in
from askbot.config.settings import Campaign, Settings
from askbot.contracts.adapter import Adapter, Interest
from askbot.contracts.desk import spec_name
from askbot.contracts.encoder import Encoder
from askbot.contracts.errors import InputError
from askbot.contracts.model import ResponseModel
from askbot.contracts.time import Clock
from askbot.ledger import Ledger
from askbot.loop.chat.state import ChatState
from askbot.loop.context import Account, Loop
from askbot.loop.inquiry import campaigns
from askbot.loop.monitor.history_cache import HistoryCache
from askbot.loop.monitor.host import LedgerHost
from askbot.loop.monitor.watch import Watcher
from askbot.loop.privacy.links import Links
from askbot.loop.search.past_requests import PastRequests
from askbot.loop.search.state import SearchState
from askbot.models import load_model
from askbot.writing.asks import QUESTION_VARIABLES
from askbot.writing.sandbox import compile_question

_LONGEST_SLEEP = 5.0  # for a rate limit; a longer wait becomes a due time


def wire(
    settings: Settings,
    ledger: Ledger,
    *,
    clock: Clock = time.time,
    seed: int | None = None,
    model: ResponseModel | None = None,
    inline: bool = False,
    meter: Ledger | None = None,
    source: str = "",
) -> Loop:
    """`meter` counts rate limits and spending, if not `ledger`. Errors name the file `source`."""
    where = f"{source}: " if source else ""
    accounts, hidden = {}, [*secrets_in(settings)]
    for name, account in settings.accounts.items():
        theirs = {key: c for key, c in settings.campaigns.items() if c.account == name}
        kind = load_plugin("adapters", account.adapter, f"{where}accounts.{name}.adapter")
        values, key = account.model_extra or {}, f"{where}accounts.{name}"
        options = validate(kind.Options, values, key, also=type(account).model_fields)
        interests = [_interest(*item) for item in theirs.items()]
        host = LedgerHost(name, interests, meter or ledger, clock, 0 if inline else _LONGEST_SLEEP)
        adapter: Adapter = kind(options, host)
        keep_for = min(settings.keep_posts, adapter.rules.keep_for)
        cache = HistoryCache(name, ledger, model or load_model(account.model), keep_for, inline)
        watcher = Watcher({key: c.watch for key, c in theirs.items() if c.watch})
        accounts[name] = Account(name, adapter, cache, watcher)
        hidden += secrets_in(options)
    encoder, words_alone = _encoder(settings, inline, where)
    chat = ChatState()
    if named := settings.chat_model:
        spec = {**(named.model_extra or {}), "name": named.name}
        chat.model = build_plugin("chat_models", spec, f"{where}chat_model")
    hidden += secrets_in([encoder, chat.model])
    url = (meter or ledger).engine.url  # errors name the ledger, so only its password is hidden
    hidden = [text for text in hidden if text != settings.database.get_secret_value()]
    hidden += [url.password or "", *url.normalized_query.get("password", ())]
    loop = Loop(
        settings,
        ledger,
        clock,
        accounts,
        Links(settings.links, accounts),
        SearchState(PastRequests(ledger), encoder, words_alone),
        seed=secrets.randbits(32) if seed is None else seed,
        inline=inline,
        chat=chat,
        reader=load_reader(settings.reader, f"{where}reader"),
        secrets=tuple(hidden),
    )
    for key, goal in (("requests", settings.requests), *_campaign_keys(settings)):
        loop.plugins.store("strategies", goal.strategy, f"{where}{key}.strategy")
        loop.plugins.store("answers", goal.answer, f"{where}{key}.answer")
    for name, campaign in settings.campaigns.items():
        key = f"{where}campaigns.{name}"
        compile_question(campaign.question, QUESTION_VARIABLES, f"{key}.question")
        private = campaign.audience or campaign.anonymous
        if private and not accounts[campaign.account].adapter.rules.unprompted:
            setting = "audience" if campaign.audience else "anonymous"
            raise InputError(f"{key}.{setting}: this platform lets a bot send no private ask")
        try:
            campaigns.check(loop, name)
        except InputError as error:
            field = "" if str(error).startswith("choices:") else "question: "
            raise InputError(f"{key}.{field}{error}") from None
    return loop


def _encoder(settings: Settings, inline: bool, where: str) -> tuple[Encoder | None, str | None]:
    """The encoder, not yet loaded; or else why there is none."""
    search = settings.search
    mock = all(account.adapter in ("mock", "replay") for account in settings.accounts.values())
    if (inline or mock) and not (search.model_fields_set or search.model_extra):
        return None, 'a simulation fetches no model unless [search] says encoder = "minilm"'
    encoder = load_encoder(search.spec, f"{where}search")
    return encoder, None if encoder else 'the encoder under [search] is "none"'


def _campaign_keys(settings: Settings) -> Iterator[tuple[str, Campaign]]:
    return ((f"campaigns.{name}", campaign) for name, campaign in settings.campaigns.items())


def _interest(name: str, campaign: Campaign) -> Interest:
    answer, choices = spec_name(campaign.answer), campaign.choices
    if (watch := campaign.watch) is None:
        polled = (campaign.audience.place if campaign.audience else "") or name
        return Interest(campaign=name, answer=answer, choices=choices, audience=polled)
    return Interest(
        campaign=name,
        terms=watch.any or watch.all[:1],
        required=watch.all if watch.any else watch.all[1:],
        excluded=watch.none,
        subjects={subject: terms or (subject,) for subject, terms in watch.subjects.items()},
        channels=watch.channels,
        answer=answer,
        choices=choices,
    )
