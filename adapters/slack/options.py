"""The settings of a Slack account."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from askbot.contracts.options import Options

ChannelName = Annotated[str, AfterValidator(lambda name: name.removeprefix("#"))]


class SlackOptions(Options):
    bot_token: SecretStr
    app_token: SecretStr | None = None  # for Socket Mode; without it the bot only polls
    url: HttpUrl = HttpUrl("https://slack.com/api/")
    channels: tuple[ChannelName, ...] = ()  # public ones to join, by name or id
    private_channels: tuple[ChannelName, ...] = ()  # private or externally shared ones to read
    ask_in: Literal["dm", "thread"] = "dm"
    link_by_email: bool = False
    command: str = Field("/askbot", pattern=r"^/[\w-]{1,31}$")

    @property
    def api_url(self) -> str:
        return f"{self.url}api/" if self.url.path == "/" else str(self.url)
