"""The settings of a Matrix account."""

from typing import Literal

from pydantic import Field

from askbot.contracts.options import Options

from ..connection import BaseUrl, Token


class MatrixOptions(Options):
    url: BaseUrl
    access_token: Token
    channels: tuple[str, ...] = ()  # public rooms to join and read, by address or id
    private_channels: tuple[str, ...] = ()  # other rooms to read, once the bot is invited
    ask_in: Literal["dm", "thread"] = "dm"
    encrypt: bool = False  # the direct rooms that the bot opens
    messages_per_minute: float = Field(12, gt=0)  # the server's limit; reactions stay under it
