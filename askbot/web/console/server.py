"""Serve the console. A form posts to its own page, which is shown again if the desk refuses."""

import errno
import logging
import mimetypes
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from importlib.resources import files
from ipaddress import ip_address
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler
from yarl import URL

from askbot.contracts.errors import AskbotError, InputError, NotAllowed, NotFound
from askbot.desk.service import DeskService
from askbot.web.api.openapi import PREFIX
from askbot.web.api.server import api

from .access import HEADERS, Access
from .actions import act
from .forms import Form
from .monitoring import PROBES
from .pages import PAGES, Page
from .rendering import environment

log = logging.getLogger("askbot")
# The error for a malformed request repeats its bytes, which may hold a token.
_http_log = log.getChild("http")
_http_log.addFilter(lambda r: not (r.exc_info and isinstance(r.exc_info[1], HttpProcessingError)))

LARGEST_FORM = 8 * 2**20  # bytes: a full review page of the longest questions
_LONGEST_LINE = 64 * 1024  # a question of 4,000 characters can take 48 KB in the API's `?q=`
_NOTES_KEPT = 100
_STATIC = files("askbot.templates") / "console" / "static"


def listen_on(address: str) -> socket.socket:
    """Claim `HOST:PORT`. Another program having the port is no reason to stop a bot."""
    host, _, port = address.rpartition(":")
    host, family = host.strip("[]"), socket.AF_INET6 if ":" in host else socket.AF_INET
    if int(port) > 65535:
        raise InputError(f"console.listen: {port} is no port; choose one up to 65535")
    try:
        return socket.create_server((host, int(port)), family=family)
    except OSError as error:
        if error.errno != errno.EADDRINUSE or not int(port):
            raise InputError(
                f"console.listen: cannot listen on {address}: {error.strerror}. "
                'Write it like "127.0.0.1:8700", or "none" for no console'
            ) from None
    log.warning("console.listen: %s is in use, so the console takes another port", address)
    return listen_on(f"{host}:0")


@asynccontextmanager
async def serve(desk: DeskService, listener: socket.socket, banner: str = "") -> AsyncIterator[str]:
    """Yields the link to open. It holds the token, unless that is a secret from the settings."""
    host, port = listener.getsockname()[:2]
    fixed = desk.settings.console.token
    access = Access(fixed.get_secret_value() if fixed else None, port)
    if not ip_address(host).is_loopback:
        log.warning("the console is open to the network without TLS; put a proxy in front of it")
    # No access log: it would hold the sign-in link.
    runner = web.AppRunner(
        _Console(desk, access, banner).app,
        access_log=None,
        logger=_http_log,
        max_line_size=_LONGEST_LINE,
        shutdown_timeout=2,
    )
    await runner.setup()
    try:
        await web.SockSite(runner, listener).start()
        host = "localhost" if ip_address(host).is_unspecified else host
        link = URL.build(scheme="http", host=host, port=port, path="/")
        yield str(link if fixed else link.with_query(token=access.token))
    finally:
        await runner.cleanup()


class _Console:
    def __init__(self, desk: DeskService, access: Access, banner: str) -> None:
        self._desk, self._access = desk, access
        self._templates = environment(desk)
        self._templates.globals |= {"banner": banner}
        self._notes: dict[str, str] = {}  # what to say after a redirect, once
        self._files = {file.name: file.read_bytes() for file in _STATIC.iterdir()}

        @web.middleware
        async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
            response = await self._answer(request, handler)
            response.headers.update(HEADERS)
            response.headers.setdefault("Cache-Control", "no-store")
            return response

        self.app = web.Application(middlewares=[guard], client_max_size=LARGEST_FORM)
        self.app.router.add_get("/static/{name}", self._file, name="static")
        self.app.router.add_get("/livez", _alive, name="alive")
        self.app.add_subapp(PREFIX, api(desk))
        for path in PROBES:
            self.app.router.add_get(path, self._probe)
        for path, page in PAGES.items():
            self.app.router.add_get(path, partial(self._show, page))
            self.app.router.add_post(path, partial(self._submit, page))

    async def _answer(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            # The sign-in page needs the static files, and the API has keys of its own.
            for_api = len(request.match_info.apps) > 1
            if for_api or request.match_info.route.name in ("static", "alive"):
                return await handler(request)
            with_token = self._access.is_token(request.query.get("token", ""))
            if with_token and request.path in PROBES:
                return await handler(request)
            if with_token or not self._access.admits(request):
                return await self._sign_in(request, with_token)
            return await handler(request)
        except web.HTTPException as error:
            return self._trouble(error.status, error.reason)
        except UnicodeError:
            return self._trouble(400, "that was not UTF-8 text")
        except AskbotError as error:
            return self._trouble(_status(error), self._desk.describe(error))

    async def _sign_in(self, request: web.Request, with_token: bool) -> web.Response:
        """By the link or by the form. The token then leaves the address bar."""
        form = await _posted(request)
        offered = form["token"]
        if not (with_token or self._access.is_token(offered)):
            wrong = bool(offered or request.query.get("token"))
            response = self._render(
                "sign_in", 401, wrong=wrong, dropped=form["do"] not in ("", "sign-out")
            )
            response.headers["WWW-Authenticate"] = "Bearer"
            return response
        known = request.match_info.http_exception is None
        response = _redirect(request.rel_url.without_query_params("token") if known else URL("/"))
        self._access.sign_in(request, response)
        return response

    async def _file(self, request: web.Request) -> web.Response:
        if (body := self._files.get(name := request.match_info["name"])) is None:
            raise web.HTTPNotFound
        kept = {"Cache-Control": "max-age=300"}
        return web.Response(body=body, content_type=mimetypes.guess_type(name)[0], headers=kept)

    async def _probe(self, request: web.Request) -> web.Response:
        return await PROBES[request.path](self._desk)

    async def _show(
        self,
        page: Page,
        request: web.Request,
        typed: Form | None = None,
        refusal: AskbotError | None = None,
    ) -> web.Response:
        desk, typed = self._desk, typed or Form()
        return self._render(
            page.__name__,
            _status(refusal) if refusal else 200,
            **await page(self._desk, _address(request), typed),
            page=page.__name__,
            here=_here(request),
            now=desk.now(),
            alerts=await desk.alerts(),
            form_key=self._access.form_key,
            typed=typed,
            note=self._notes.pop(request.query.get("note", ""), ""),
            refusal=desk.redact(str(refusal or "")),
        )

    async def _submit(self, page: Page, request: web.Request) -> web.Response:
        form = await _posted(request)
        if not self._access.is_own_form(request, form["form_key"]):
            return self._trouble(403, "that form did not come from this console; nothing was done")
        if form["do"] == "sign-out":
            self._access.sign_out(response := _redirect(URL("/")))
            return response
        if form["do"] == "preview":
            return await self._show(page, request, form)
        try:
            done = await act(self._desk, _address(request), form)
        except AskbotError as refusal:
            return await self._show(page, request, form, refusal)
        if len(self._notes) >= _NOTES_KEPT:
            del self._notes[next(iter(self._notes))]
        self._notes[key := secrets.token_hex(4)] = done.message
        return _redirect(URL(done.go_to) if done.go_to else _here(request).update_query(note=key))

    def _trouble(self, status: int, problem: str) -> web.Response:
        return self._render("trouble", status, problem=problem)

    def _render(self, template: str, status: int, /, **values: Any) -> web.Response:
        html = self._templates.get_template(f"{template}.html").render(values)
        body = html.encode(errors="replace")
        return web.Response(body=body, status=status, content_type="text/html", charset="utf-8")


async def _alive(request: web.Request) -> web.Response:
    return web.Response(text="ok")


async def _posted(request: web.Request) -> Form:
    """No form here uploads anything, so no other kind of body is read."""
    is_form = request.content_type == "application/x-www-form-urlencoded"
    return Form((await request.post()).items() if is_form else ())


def _address(request: web.Request) -> Form:
    return Form([*request.match_info.items(), *request.query.items()])


def _here(request: web.Request) -> URL:
    return request.rel_url.without_query_params("note", "token")


def _redirect(target: URL) -> web.Response:
    return web.Response(status=303, headers={"Location": str(target)})


def _status(error: AskbotError) -> int:
    kinds = (NotFound, 404), (InputError, 400), (NotAllowed, 409)
    return next((status for kind, status in kinds if isinstance(error, kind)), 503)
