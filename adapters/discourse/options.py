"""The keys of a Discourse account."""

from typing import Literal

from pydantic import Field

from askbot.contracts.options import Options, Span

from ..connection import BaseUrl, Token

USERNAME = r"\w(?:[\w.-]{0,58}[^\W_])?"


class DiscourseOptions(Options):
    url: BaseUrl
    username: str = Field(pattern=f"^{USERNAME}$")
    api_key: Token
    ask_in: Literal["message", "topic"] = "message"
    restricted_categories: tuple[str | int, ...] = ()  # slugs or ids to read besides the public
    link_by_email: bool = False
    requests_per_minute: int = Field(60, gt=0)
    post_interval: Span = Field(5.0, ge=0)  # the site setting "rate limit create post"
    timeout: Span = Field(30.0, gt=0)
