"""An account's health on the overview."""

from askbot.contracts.adapter import Batch
from tests.console.browsing import text_of


async def test_an_adapters_warning_is_shown_as_text(stage, chat, console, client):
    link = await console({})
    chat.events.append(Batch(warnings=["channel <b>ops</b> cannot be read"]))
    await stage.wait("2m")
    page = await text_of(client, link)
    assert "Needs attention" in page
    assert "&lt;b&gt;ops&lt;/b&gt; cannot be read" in page
