"""What the fake platforms share: a loopback server, a request log, faults and spec checks.

    async with FakeForum(spec=Spec(file)) as forum:
        forum.fail("POST /posts.json", Fault.ACCEPT_THEN_DROP)
        ...

Leaving the block fails the test if any request or response broke the spec.
"""

import asyncio
import json
import math
import random
import time
import traceback
from dataclasses import dataclass
from enum import Enum, auto
from fnmatch import fnmatchcase

from aiohttp import web

from tests.fakes.server_spec import Spec

__all__ = ["CALL", "DRIVER_FAULTS", "Call", "FakeServer", "Fault", "Spec"]


class Fault(Enum):
    THROTTLE = auto()  # 429 with the service's own headers and body
    BARE_THROTTLE = auto()  # 429 with no wait named, and no JSON
    HTML_503 = auto()
    DROP = auto()  # the connection closes before the request is handled
    HANG = auto()  # never handled, never answered
    ACCEPT_THEN_DROP = auto()
    ACCEPT_THEN_500 = auto()
    ACCEPT_THEN_HANG = auto()


DRIVER_FAULTS = {  # the conformance suite's names for them
    "dropped": Fault.ACCEPT_THEN_DROP,
    "throttled": Fault.THROTTLE,
    "throttled bare": Fault.BARE_THROTTLE,
    "unavailable": Fault.HTML_503,
}


@dataclass
class Call:
    """One request. Handlers find it at `request[CALL]`."""

    method: str
    path: str
    query: dict
    body: object  # parsed JSON, form fields, or None
    headers: object
    at: float
    fault: object = None
    status: int | None = None  # None if no answer was given

    @property
    def arguments(self):
        return self.query | (self.body or {})

    def matches(self, pattern):
        """`/posts.json`, `POST /posts.json` or `/u/*`."""
        method, _, path = pattern.rpartition(" ")
        return method in ("", self.method) and fnmatchcase(self.path, path)


CALL = web.RequestKey("call", Call)


@dataclass
class _Rule:
    pattern: str
    fault: object
    times: float
    rate: float
    dice: random.Random


class FakeServer:
    """Subclasses give `routes`, and `throttled` if their 429 has a shape of its own."""

    retry_after = 30  # the seconds that `Fault.THROTTLE` asks for

    def __init__(self, spec=None, clock=time.time):
        self.spec = spec
        self.clock = clock
        self.url = ""
        self.calls = []
        self.violations = []
        self.before = []  # async (call) -> None, awaited before a request is handled
        self.after = []  # the same, once it has taken effect and before it is answered
        self._rules = []

    def routes(self):
        raise NotImplementedError

    def throttled(self):
        headers = {"Retry-After": str(self.retry_after)}
        return web.json_response({"error": "ratelimited"}, status=429, headers=headers)

    def is_success(self, status, body):
        """Which answers the spec describes."""
        return status < 300

    def fail(self, pattern, fault, times=None, *, rate=None, seed=0):
        """Spoil the next matching request, the next `times`, or a seeded share of them all.

        `fault` is a `Fault`, or a function that returns the response to give instead.
        """
        times = times or (1 if rate is None else math.inf)
        rate = 1.0 if rate is None else rate
        self._rules.append(_Rule(pattern, fault, times, rate, random.Random(seed)))

    def heal(self):
        self._rules.clear()

    def requests(self, pattern="*"):
        return [call for call in self.calls if call.matches(pattern)]

    async def start(self, port=0):
        app = web.Application(middlewares=[self._serve])
        app.add_routes(self.routes())
        self._stopping = asyncio.Event()
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.2)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", port).start()
        self.port = self._runner.addresses[0][1]
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    async def stop(self):
        """State is kept, so `start(fake.port)` ends an outage."""
        self._stopping.set()
        if self._runner.server:
            await self._runner.cleanup()

    async def __aenter__(self):
        return await self.start()

    async def __aexit__(self, *failure):
        await self.stop()
        assert not self.violations, "\n".join(self.violations)

    @web.middleware
    async def _serve(self, request, handler):
        if request.headers.get("Upgrade", "").lower() == "websocket":
            return await handler(request)
        call = request[CALL] = await self._record(request)
        for hook in list(self.before):
            await hook(call)
        response = await self._answer(request, handler, call)
        if response is not None:
            call.status = response.status
            return response
        if call.fault in (Fault.HANG, Fault.ACCEPT_THEN_HANG):
            await self._stopping.wait()
        if request.transport:
            request.transport.abort()
        return web.Response()

    async def _record(self, request):
        if request.content_type == "application/json" and await request.read():
            body = await request.json()
        else:
            body = dict(await request.post()) or None
        query = dict(request.query)
        call = Call(request.method, request.path, query, body, request.headers, self.clock())
        self.calls.append(call)
        if self.spec:
            self._note(call, self.spec.request_faults(call.method, call.path, query, body))
        for rule in self._rules:
            if rule.times > 0 and call.matches(rule.pattern) and rule.dice.random() < rule.rate:
                rule.times -= 1
                call.fault = rule.fault
                break
        return call

    async def _answer(self, request, handler, call):
        match call.fault:
            case Fault.THROTTLE:
                return self.throttled()
            case Fault.BARE_THROTTLE:
                return web.Response(status=429, text="<h1>Slow down</h1>", content_type="text/html")
            case Fault.HTML_503:
                return web.Response(status=503, text="<h1>Back soon</h1>", content_type="text/html")
            case Fault.DROP | Fault.HANG:
                return None
            case respond if callable(respond):
                return respond()
        response = await self._handle(request, handler, call)
        for hook in list(self.after):
            await hook(call)
        if call.fault is Fault.ACCEPT_THEN_500:
            return web.Response(status=500, text="Internal Server Error")
        return None if call.fault else response

    async def _handle(self, request, handler, call):
        try:
            response = await handler(request)
        except web.HTTPException as error:
            response = web.Response(status=error.status, body=error.body, headers=error.headers)
        except Exception:
            self._note(call, [f"the fake itself failed: {traceback.format_exc()}"])
            raise
        if self.spec and response.content_type == "application/json":
            body = json.loads(response.body)
            if self.is_success(response.status, body):
                faults = self.spec.response_faults(call.method, call.path, response.status, body)
                self._note(call, [f"response {fault}" for fault in faults])
        return response

    def _note(self, call, faults):
        self.violations += [f"{call.method} {call.path}: {fault}" for fault in faults]
