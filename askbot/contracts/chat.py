"""A chat model that the owner has named. It gets text, gives a record, and has no tools."""

from abc import abstractmethod
from typing import TypeVar

from pydantic import BaseModel

from .options import Options

Shape = TypeVar("Shape", bound=BaseModel)


class ChatModel(Options):
    """Its fields are its options under `[chat_model]`."""

    @abstractmethod
    def destination(self) -> str:
        """Which model gets the text, and where, for `askbot check`. It must hold no secret."""

    @abstractmethod
    async def complete(self, instructions: str, data: str, shape: type[Shape]) -> Shape:
        """`data` holds people's words. The caller limits the time, and survives any error."""
