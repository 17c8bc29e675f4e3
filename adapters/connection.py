"""HTTP for adapters: one try a request, with each failure named by what it leaves certain."""

import json
import math
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Annotated, Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic import AfterValidator, SecretStr
from yarl import URL

from askbot.contracts.adapter import Host
from askbot.contracts.errors import OutcomeUnknown, RetryLater

Json = dict[str, Any]

MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
"""What reading a row raises when a field is missing or of another type."""

BREATHER = 5.0  # seconds that all callers stay off an endpoint whose 429 named no wait


class BadAnswer(RetryLater):
    """The service was reached, and failed over this one read."""


def _base_url(text: str) -> str:
    url = URL(text)
    if url.scheme not in ("http", "https") or not url.host or url.user or url.query_string:
        raise ValueError("write it like https://host.example, with no password or query")
    return text.rstrip("/")


def _token(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("it is empty or holds characters that no key has; copy it again")
    return SecretStr(text)


BaseUrl = Annotated[str, AfterValidator(_base_url)]
Token = Annotated[SecretStr, AfterValidator(_token)]


def _proxy_for(url: URL) -> str | None:
    """From HTTPS_PROXY, HTTP_PROXY and NO_PROXY. aiohttp's `trust_env` would also send the
    passwords in ~/.netrc."""
    proxy = None if proxy_bypass(url.authority) else getproxies().get(url.scheme)
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


class Connection:
    """Follows no redirect, which could carry a key to another host. Reuses no socket, since a
    send on a stale one would end as unknown."""

    def __init__(self, service: str, timeout: float, secrets: Iterable[SecretStr]) -> None:
        self.service = service
        self.timeout = aiohttp.ClientTimeout(total=timeout, connect=timeout / 2)
        self.secrets = tuple(secrets)
        self.session: aiohttp.ClientSession | None = None

    @asynccontextmanager
    async def request(
        self, method: str, url: str | URL, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """A response, read in full. Its status is under 500, and a 2xx holds JSON."""
        self.session = self.session or aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(force_close=True),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=self.timeout,
        )
        failure = BadAnswer if method == "GET" else OutcomeUnknown
        options |= {"allow_redirects": False, "proxy": _proxy_for(URL(url))}
        try:
            async with self.session.request(method, url, **options) as reply:
                body = await body_of(reply)
                if reply.status >= 500:
                    raise failure(f"{self.service} answered {reply.status}")
                if reply.status < 300 and body is None:
                    raise failure(f"{self.service} answered with something other than JSON")
                yield reply
        # `from None`: aiohttp's errors hold the request's headers.
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise RetryLater(f"cannot reach {self.service}: {self.scrub(str(error))}") from None
        except aiohttp.ClientHttpProxyError as error:
            raise RetryLater(f"the proxy answered {error.status} for {self.service}") from None
        except TimeoutError:
            raise failure(f"{self.service} did not answer in time") from None
        except aiohttp.ClientError:
            raise failure(f"the connection to {self.service} broke") from None

    def scrub(self, text: str) -> str:
        """A server's words, fit for an error message."""
        for secret in self.secrets:
            text = text.replace(secret.get_secret_value(), "[secret]")
        return " ".join(text.split())[:300]

    async def close(self) -> None:
        if self.session:
            await self.session.close()
            self.session = None


async def body_of(reply: aiohttp.ClientResponse) -> Any:
    """None unless it is JSON, whatever its content type says."""
    try:
        return json.loads(await reply.read())
    except ValueError:
        return None


def seconds(value: object) -> float | None:
    """A positive number from a header or a body, if that is what it holds."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


async def throttled(host: Host, endpoint: str, wait: float | None, reason: str) -> RetryLater:
    await host.hold(endpoint, host.now() + (wait or BREATHER))
    return RetryLater(reason, wait)
