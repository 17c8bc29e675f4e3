from tests.console.browsing import text_of
from tests.loop.scenes import requests


async def test_the_search_page_shows_answers_as_text_and_asks_nobody(stage, chat, console, client):
    await text_of(client, link := await console(requests()))
    asked = chat.post("bob", "How do we rotate the Kafka certificates?", url="javascript:alert(1)")
    chat.post("ann", "Run <script>marzipan</script> on the bastion.", thread=asked.id)
    await stage.wait("2m")
    search = link.with_path("/search")
    page = await text_of(client, search.with_query(q="how do i rotate kafka certs"))
    assert "Answered already" in page and "&lt;script&gt;marzipan" in page
    assert "javascript:" not in page and "Searching by words alone" in page
    assert "Nothing like it" in await text_of(client, search.with_query(q='"><b>sourdough'))
    assert (await client.get(search.with_query(q="x" * 5000))).status == 400
    assert not chat.sent
