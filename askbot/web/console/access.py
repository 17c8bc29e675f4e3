"""Who may see and do: the sign-in token, cross-site protection and the content security policy."""

import hmac
import secrets

from aiohttp import web

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class Access:
    """The cookie and the forms' key derive from the token, and neither reveals it."""

    def __init__(self, token: str | None, port: int) -> None:
        self.token = token or secrets.token_urlsafe(24)
        self.form_key, self._session = self._derive("form"), self._derive("session")
        self._cookie = f"askbot-{port}"  # browsers share a host's cookies among its ports

    def _derive(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()

    def is_token(self, offered: str) -> bool:
        return _same(offered.strip(), self.token)

    def admits(self, request: web.Request) -> bool:
        scheme, _, offered = request.headers.get("Authorization", "").partition(" ")
        bearer = scheme.lower() == "bearer" and self.is_token(offered)
        return bearer or _same(request.cookies.get(self._cookie, ""), self._session)

    def sign_in(self, request: web.Request, response: web.StreamResponse) -> None:
        secure = request.secure or request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(
            self._cookie, self._session, httponly=True, samesite="Lax", secure=secure
        )

    def sign_out(self, response: web.StreamResponse) -> None:
        response.del_cookie(self._cookie)

    def is_own_form(self, request: web.Request, form_key: str) -> bool:
        """Another port of this host counts as the same site, so SameSite alone would not do."""
        origin = request.headers.get("Origin")
        if site := request.headers.get("Sec-Fetch-Site"):  # unlike Host, no proxy rewrites it
            from_here = site == "same-origin"
        else:
            from_here = origin is None or origin.partition("://")[2] == request.host
        return from_here and _same(form_key, self.form_key)


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), secret.encode())
