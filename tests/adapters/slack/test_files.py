"""Files and forwards, on their way in and out."""

import pytest
from msgspec.structs import replace

from askbot.contracts.errors import OutcomeUnknown, RetryLater
from askbot.contracts.records import Attachment
from tests.fakes.server import Fault
from tests.fakes.slack_blocks import shown
from tests.fakes.slack_core import message, ts
from tests.fakes.slack_files import SlackFiles


@pytest.fixture
async def ask(slack, core):
    """An ask for Ana, with the screenshot that Rae sent to the bot without a word."""
    await core.start(listen=True)
    file = slack.add_file(slack.rae, "error.png", b"pixels")
    await slack.say(slack.rae, slack.dm(slack.rae), "", subtype="file_share", files=[file])
    return message(to=slack.ana, direct=True, attachments=core.said[""].attachments)


async def test_a_file_is_passed_on_in_the_messages_thread(slack, core, ask):
    receipt = await core.adapter.send(ask)
    assert core.adapter.rules.files
    assert slack.shared_files() == [(receipt.channel, ts(receipt), "error.png", b"pixels")]
    assert shown(slack.sent()[0]).endswith("Attached in this thread: error.png")


async def test_after_a_lost_outcome_the_ask_and_its_file_each_arrive_once(slack, core, ask):
    slack.fail("/api/chat.postMessage", Fault.ACCEPT_THEN_DROP)
    with pytest.raises(OutcomeUnknown):
        await core.adapter.send(ask)
    await core.restart()
    assert await core.adapter.find(ask) and await core.adapter.find(ask)
    assert len(slack.sent()) == len(slack.shared_files()) == 1
    assert "Attached" in shown(slack.sent()[0])


@pytest.mark.parametrize(
    ("fault", "arrives"), [(Fault.DROP, False), (Fault.ACCEPT_THEN_DROP, True)]
)
async def test_a_failure_to_share_never_fails_the_ask(slack, core, ask, fault, arrives):
    slack.fail("/api/files.completeUploadExternal", fault)
    await core.adapter.send(ask)
    (sent,) = slack.sent()
    assert len(slack.shared_files()) == arrives
    assert ("could not pass on: error.png" in shown(sent)) != arrives


async def test_a_failing_upload_delays_a_message_only_briefly(slack, core, ask):
    slack.fail("POST /files/*", Fault.HTML_503, times=9)
    with pytest.raises(RetryLater):
        await core.adapter.send(ask)
    assert slack.sent() == []
    core.skipped += 180
    await core.adapter.send(ask)
    assert "could not pass on: error.png" in shown(slack.sent()[0])


async def test_an_edit_adds_a_file_once_and_another_takes_it_back(slack, core, ask):
    card = message("progress", channel=slack.ops)
    receipt = await core.adapter.send(card)
    for _ in range(2):
        await core.send("progress", replaces=receipt.post, attachments=ask.attachments)
    assert len(slack.shared_files()) == 1
    await core.send("progress", replaces=receipt.post)
    assert slack.shared_files() == [] and await core.adapter.find(card) == receipt


async def test_without_the_scopes_all_else_works_and_everyone_is_told(slack, core, ask):
    slack.scopes -= {"files:read", "files:write"}
    await core.start()
    await core.adapter.send(ask)
    assert not core.adapter.rules.files
    assert "could not pass on: error.png" in shown(slack.sent()[0])
    findings = await core.adapter.check()
    assert all(finding.ok for finding in findings)
    assert any("files:read and files:write" in finding.text for finding in findings)


async def test_nothing_unshareable_is_copied_and_the_token_stays_with_slack(slack, core, ask):
    async with SlackFiles(checked=False) as elsewhere:
        remote = slack.add_file(slack.rae, "doc", url_private=f"{elsewhere.url}/files/F1")
        private = replace(ask.attachments[0], shareable=False)
        await core.adapter.send(
            replace(ask, attachments=(private, Attachment(remote["id"], "doc")))
        )
        assert elsewhere.calls == slack.shared_files() == []
    assert "could not pass on: error.png, doc" in shown(slack.sent()[0])


async def test_a_forward_is_text_only_while_its_channel_is_public(slack, core):
    await core.start(listen=True)
    forward = {"is_share": True, "author_name": "Ben", "channel_id": slack.ops, "text": "Restart"}
    await slack.say(slack.ana, slack.dm(slack.ana), "", attachments=[forward])
    slack.make_private(slack.ops)
    await slack.say(slack.ana, slack.dm(slack.ana), "", attachments=[forward])
    assert list(core.said) == ["Forwarded from Ben:\nRestart", ""]
    assert not core.said[""].attachments[0].shareable
