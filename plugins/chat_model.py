"""Any OpenAI-compatible server, or a major provider, through pydantic-ai."""

import asyncio
from functools import cached_property
from importlib.util import find_spec
from typing import Any, Self

from pydantic import SecretStr, model_validator
from yarl import URL

from askbot.contracts.chat import ChatModel, Shape

_MOST_TOKENS = 600


class PydanticAI(ChatModel):
    model: str  # with `url`, the server's name for it; otherwise `provider:model`
    url: SecretStr | None = None
    api_key: SecretStr | None = None  # for `url`; a provider reads its own usual variable

    @model_validator(mode="after")
    def _can_be_reached(self) -> Self:
        if find_spec("pydantic_ai") is None:
            raise ValueError("install askbot's `chat` extra to use a chat model")
        if self.url is None and (":" not in self.model or self.api_key):
            raise ValueError(
                'give the server\'s `url`, or a model such as "openai:MODEL" with its key in the '
                "provider's own variable, such as OPENAI_API_KEY"
            )
        if self.url and not self.url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("write the url like http://127.0.0.1:8081/v1")
        return self

    def destination(self) -> str:
        if self.url:
            return f"{self.model} at {URL(self.url.get_secret_value()).host}"
        provider, _, name = self.model.partition(":")
        return f"{name} at the provider {provider}"

    @cached_property
    def _client(self) -> Any:
        from pydantic_ai.models import infer_model
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

        if self.url is None:
            return infer_model(self.model)
        # Unlike OpenAIProvider, this never sends OPENAI_API_KEY to another server.
        key = self.api_key.get_secret_value() if self.api_key else "none"
        provider = OpenAICompatibleProvider(
            "local", base_url=self.url.get_secret_value(), api_key=key
        )
        return OpenAIChatModel(self.model, provider=provider)

    async def complete(self, instructions: str, data: str, shape: type[Shape]) -> Shape:
        client = await asyncio.to_thread(lambda: self._client)  # the import takes seconds
        from pydantic_ai import Agent, NativeOutput

        agent = Agent(client, instructions=instructions, output_type=NativeOutput(shape))
        result = await agent.run(
            data, model_settings={"temperature": 0, "max_tokens": _MOST_TOKENS}
        )
        return result.output
