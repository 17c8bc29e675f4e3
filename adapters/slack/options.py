"""The settings of a Slack account."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field
from yarl import URL

from askbot.contracts.options import Options

from ..connection import BaseUrl, Token

ChannelName = Annotated[str, AfterValidator(lambda name: name.removeprefix("#"))]


class SlackOptions(Options):
    bot_token: Token
    app_token: Token | None = None  # for Socket Mode; without it the bot only polls
    url: BaseUrl = "https://slack.com/api"
    channels: tuple[ChannelName, ...] = ()  # public ones to join, by name or id
    private_channels: tuple[ChannelName, ...] = ()  # private or externally shared ones to read
    ask_in: Literal["dm", "thread"] = "dm"
    link_by_email: bool = False
    command: str = Field("/askbot", pattern=r"^/[\w-]{1,31}$")

    @property
    def api_url(self) -> str:
        return f"{self.url}/api/" if URL(self.url).path == "/" else f"{self.url}/"
