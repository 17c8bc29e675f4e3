"""Posts a second through errbot's and slack-bolt's own dispatch, with 50 matchers each.

It runs in the peers' environment, and reads `{"texts", "watches"}` on standard input.
"""

import json
import logging
import re
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any


def rate(dispatch: Callable[[Any], object], events: Sequence[Any]) -> float:
    start = time.perf_counter()
    for event in events:
        dispatch(event)
    return len(events) / (time.perf_counter() - start)


def errbot_rate(texts: Sequence[str], patterns: Sequence[str]) -> float:
    from errbot import BotPlugin, re_botcmd
    from errbot.backends.base import Message
    from errbot.backends.test import TestBot

    def command(number: int, pattern: str) -> Any:
        watch = re_botcmd(pattern=pattern, prefixed=False, flags=re.IGNORECASE, name=f"c{number}")
        return watch(lambda self, message, match: None)

    commands = {f"c{number}": command(number, pattern) for number, pattern in enumerate(patterns)}
    harness = TestBot(loglevel=logging.ERROR, extra_config={"BOT_ASYNC": False})
    harness.start()
    bot = harness.bot
    bot.inject_commands_from(type("Watch", (BotPlugin,), commands)(bot, "Watch"))
    assert len(bot.re_commands) >= len(patterns)
    sender = bot.build_identifier("member")
    # As commands begin with "!", such a post would be answered rather than matched.
    messages = [Message(text.lstrip("!"), frm=sender, to=bot.bot_identifier) for text in texts]
    return rate(bot.process_message, messages)


def bolt_rate(texts: Sequence[str], patterns: Sequence[str]) -> float:
    from slack_bolt import App, BoltRequest
    from slack_bolt.authorization import AuthorizeResult

    allowed = AuthorizeResult(enterprise_id=None, team_id="T1", bot_token="xoxb-1", bot_id="B1")
    app = App(signing_secret="s", authorize=lambda: allowed, process_before_response=True)
    logging.disable(logging.WARNING)
    for pattern in patterns:
        app.message(re.compile(pattern, re.IGNORECASE))(lambda: None)

    def request(text: str) -> BoltRequest:
        event = {"type": "message", "user": "U1", "channel": "C1", "ts": "1.0", "text": text}
        body = {"type": "event_callback", "team_id": "T1", "event": event}
        return BoltRequest(body=body, mode="socket_mode")

    return rate(app.dispatch, [request(text) for text in texts])


if __name__ == "__main__":
    job = json.load(sys.stdin)
    patterns = [rf"\b(?:{'|'.join(terms)})\b" for terms in job["watches"].values()]
    rates = {
        "errbot": errbot_rate(job["texts"], patterns),
        "slack-bolt": bolt_rate(job["texts"][::5], patterns),
    }
    print(json.dumps(rates))
