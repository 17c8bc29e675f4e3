"""MCP through the SDK's own client, keys by command, questions back in Python, and systemd."""

import asyncio
import json
import shutil
import subprocess
import sys

from mcp import Client, StdioServerParameters

from tests.api.conftest import HOW, KAFKA, until
from tests.support import ASKBOT, ROOT, askbot, missing


def mcp_client(url, token):
    arguments = [*ASKBOT[1:], "mcp", "--url", str(url)]
    environment = {"ASKBOT_MCP_TOKEN": token}
    return Client(StdioServerParameters(command=ASKBOT[0], args=arguments, env=environment))


async def test_an_agent_gets_a_cited_answer_through_a_question_back(service):
    await service.start()
    async with mcp_client(service.url, service.token) as client:

        async def tool(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        async def refusal(name, **arguments):
            result = await client.call_tool(name, arguments)
            assert result.is_error
            return result.content[0].text

        tools = {one.name: one for one in (await client.list_tools()).tools}
        assert " ".join(tools) == "search_answers who_knows ask_people get_answer respond cancel"
        assert "search_answers" in tools["ask_people"].description
        assert (await tool("search_answers", q="What is the wifi password?"))["found"] == []
        ticket = await tool("ask_people", question=KAFKA, people=["ann"])
        ask = await service.asked("ann")
        service.chat.reply(ask, "Which cluster?")
        (question,) = (await tool("get_answer", id=ticket["id"]))["questions_back"]
        await tool("respond", id=ticket["id"], text="Staging", to=question["id"])
        await until(lambda: service.chat.sent_as("relay"))
        service.chat.reply(ask, HOW)
        (statement,) = (await tool("get_answer", id=ticket["id"]))["answer"]["statements"]
        assert (statement["text"], statement["by"]) == (HOW, ["Ann"])

        assert "no such inquiry" in await refusal("cancel", id=99)
        await service.stop()
        assert "could not be reached" in await refusal("cancel", id=1)


async def test_python_can_name_people_and_answer_a_question_back(service):
    service.chat.post("cy", "hello")
    await service.start()
    asking = service.bot.ask(
        KAFKA, context="On broker 3", people=["cy"], on_question=lambda question: "Staging."
    )
    task = asyncio.create_task(asking)
    ask = await service.asked("cy")
    service.chat.reply(ask, "Which cluster?")
    (relay,) = await until(lambda: service.chat.sent_as("relay"))
    service.chat.reply(ask, HOW)
    assert ("On broker 3" in ask.plain, "Staging." in relay.plain) == (True, True)
    assert (await task).statements[0].text == HOW


def test_keys_are_made_listed_and_revoked_by_command(tmp_path):
    def run(*arguments, **options):
        return askbot("token", *arguments, cwd=tmp_path, **options)

    askbot("init", cwd=tmp_path)
    token = json.loads(run("create", "deploy-agent", "--json").stdout)["token"]
    assert "revoke it first" in run("create", "deploy-agent", expect=2).stderr
    listed = run("list", "--json").stdout
    assert [key["name"] for key in json.loads(listed)["keys"]] == ["deploy-agent"]
    assert token not in listed
    assert "Did you mean 'deploy-agent'" in run("revoke", "deploy-agnet", expect=2).stderr
    run("revoke", "deploy-agent")
    assert "No keys" in run("list").stdout
    assert "ASKBOT_MCP_TOKEN" in askbot("mcp", expect=2).stderr


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        missing("needs systemd-analyze")
    unit = (ROOT / "templates/starters/askbot.service").read_text(encoding="utf-8")
    path = tmp_path / "askbot.service"
    path.write_text(unit.replace("/opt/askbot/bin/askbot", sys.executable))
    result = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (result.returncode, "askbot.service" in result.stderr) == (0, False), result.stderr
