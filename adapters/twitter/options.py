"""The keys of an X account."""

from pydantic import Field

from askbot.contracts.options import Options, Span

from ..connection import BaseUrl, Token


class TwitterOptions(Options):
    """OAuth 1.0a, since its tokens do not expire and one set serves every endpoint."""

    url: BaseUrl = "https://api.x.com"
    consumer_key: Token
    consumer_secret: Token
    access_token: Token
    access_token_secret: Token
    daily_budget: float = Field(2.0, ge=0.25, allow_inf_nan=False)  # dollars
    timeout: Span = Field(30.0, gt=0)
