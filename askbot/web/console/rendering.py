"""The templates, and the filters that put values into words. Everything is escaped."""

import re
from datetime import datetime
from zoneinfo import ZoneInfo

from jinja2 import Environment, PackageLoader, StrictUndefined
from yarl import URL

from askbot.config.plugins import kind_named
from askbot.contracts.answers import Value
from askbot.contracts.time import DAY, HOUR, say_span
from askbot.contracts.wording import count, sentence
from askbot.desk.service import DeskService

from .trends import share_interval, trend


def environment(desk: DeskService) -> Environment:
    zone = ZoneInfo(desk.settings.timezone)

    def when(moment: float, form: str = "%a %d %b, %H:%M") -> str:
        return datetime.fromtimestamp(moment, zone).strftime(form)

    def relative(moment: float) -> str:
        ahead = moment - desk.now()
        if abs(ahead) < 60:
            return "in under a minute" if ahead > 0 else "just now"
        return f"in {roughly(ahead)}" if ahead > 0 else f"{roughly(-ahead)} ago"

    templates = Environment(
        loader=PackageLoader("askbot.templates", "console"),
        auto_reload=False,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals |= {
        "settings": desk.settings,
        "url": url,
        "trend": trend,
        "share_interval": share_interval,
    }
    templates.filters |= {
        "when": when,
        "relative": relative,
        "span": say_span,
        "of": count,
        "percent": "{:.0%}".format,
        "number": "{:,}".format,
        "dollars": "${:,.2f}".format,
        "sentence": sentence,
        "value": say_value,
        "link": web_link,
    }
    return templates


def roughly(seconds: float) -> str:
    """In whole hours or days, once it is more than a few."""
    unit = DAY if seconds >= 2 * DAY else HOUR if seconds >= 2 * HOUR else 1
    return say_span(round(seconds / unit) * unit)


def url(path: str, **query: object) -> str:
    return str(URL(path).with_query({name: str(value) for name, value in query.items() if value}))


def web_link(address: str | None) -> str | None:
    """An address comes from a platform, and `javascript:` is an address too."""
    return address if address and re.match(r"https?://\S+\Z", address, re.IGNORECASE) else None


def say_value(value: Value, kind: str, unit: str = "") -> str:
    return value if isinstance(value, str) else kind_named(kind).say(value, unit)
