"""Serve the API: check the key and the limits, read the input, and put each failure in JSON."""

import logging
import math
import re
import time
from collections import Counter
from functools import partial

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, ValidationError

from askbot.contracts.errors import AskbotError, InputError, NotAllowed, NotFound, OverLimit
from askbot.desk.service import DeskService

from . import openapi
from .routes import ROUTES, Call, Route

log = logging.getLogger("askbot")

LARGEST_BODY = 64 * 1024  # bytes
CALLS_A_SECOND, BURST = 20, 500  # for each key
MOST_AT_ONCE = 500  # calls in hand for each key, waiting ones included
_STATUSES = (NotFound, 404), (OverLimit, 429), (InputError, 400), (NotAllowed, 409)
_NAMES_A_FIELD = re.compile(r"([\w-]+): ")


def api(desk: DeskService) -> web.Application:
    server = _Server(desk)

    @web.middleware
    async def problems(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPException as error:
            allow = {"Allow": error.headers["Allow"]} if "Allow" in error.headers else {}
            return _problem(error.status, error.reason, headers=allow)
        except AskbotError as error:
            return _refusal(error, desk.describe(error))
        except Exception:
            log.exception("the API could not serve %s %s", request.method, request.path)
            return _problem(500, "askbot failed; its log says why")

    app = web.Application(middlewares=[problems])
    app.router.add_get("/openapi.json", _description)
    for route in ROUTES:
        app.router.add_route(route.method, route.path, partial(server.serve, route))
    return app


async def _description(request: web.Request) -> web.Response:
    return web.json_response(openapi.description())


class _Server:
    def __init__(self, desk: DeskService) -> None:
        self._desk = desk
        self._in_hand: Counter[object] = Counter()
        self._free_at: dict[object, float] = {}  # when each key's calls so far are paid for

    async def serve(self, route: Route, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        desk = await self._desk.for_key(token.strip()) if scheme.lower() == "bearer" else None
        if desk is None:
            problem = "give a key from `askbot token create`, as `Authorization: Bearer KEY`"
            return _problem(401, problem, "Authorization", {"WWW-Authenticate": "Bearer"})
        self._take_turn(desk.principal)
        self._in_hand[desk.principal] += 1
        try:
            call = Call(desk, _id(request), await _input(route, request), _idempotency_key(request))
            result = await route.handler(call)
        finally:
            self._in_hand[desk.principal] -= 1
        return web.Response(text=result.model_dump_json(), content_type="application/json")

    def _take_turn(self, key: object) -> None:
        now = time.monotonic()
        free_at = max(now, self._free_at.get(key, now)) + 1 / CALLS_A_SECOND
        if free_at - now > BURST / CALLS_A_SECOND:
            raise OverLimit(f"a key may make {CALLS_A_SECOND} calls a second", 1)
        if self._in_hand[key] >= MOST_AT_ONCE:
            raise OverLimit(f"a key may have {MOST_AT_ONCE} calls waiting at once", 5)
        self._free_at[key] = free_at


def _id(request: web.Request) -> int:
    given = request.match_info.get("id", "0")
    if not re.fullmatch("[0-9]{1,10}", given):
        raise NotFound("id: there is no such inquiry")
    return int(given)


def _idempotency_key(request: web.Request) -> str | None:
    key = request.headers.get("Idempotency-Key")
    if key is not None and not re.fullmatch(openapi.IDEMPOTENCY_KEY, key):
        raise InputError(
            "Idempotency-Key: give 1 to 200 printable ASCII characters, with no spaces"
        )
    return key


async def _input(route: Route, request: web.Request) -> BaseModel | None:
    if route.takes is None:
        return None
    try:
        if route.method == "GET":
            if repeated := [name for name in request.query if len(request.query.getall(name)) > 1]:
                raise InputError(f"{repeated[0]}: give it once")
            return route.takes.model_validate(dict(request.query))
        try:
            body = await request.clone(client_max_size=LARGEST_BODY).read()
        except web.HTTPRequestEntityTooLarge as error:
            error.set_status(413, f"a body may have {LARGEST_BODY:,} bytes at most")
            raise
        return route.takes.model_validate_json(body)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        field = str(first["loc"][0])[:100] if first["loc"] else "body"
        if first["type"] == "string_pattern_mismatch":
            raise InputError(
                f"{field}: that will not do. {route.takes.model_fields[field].description}"
            ) from None
        raise InputError(f"{field}: {first['msg']}") from None


def _refusal(error: AskbotError, text: str) -> web.Response:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)
    field = _NAMES_A_FIELD.match(text)
    wait = {"Retry-After": str(math.ceil(error.seconds))} if isinstance(error, OverLimit) else {}
    return _problem(status, text, field[1] if field and status != 503 else None, wait)


def _problem(
    status: int, error: str, field: str | None = None, headers: dict[str, str] | None = None
) -> web.Response:
    body = {"error": error, "field": field}
    return web.json_response(body, status=status, headers=headers)
