async def test_a_whole_poll_runs_by_buttons(slack, team):
    voters = slack.rooms[slack.ops].members = [slack.ana, slack.ben, slack.cy, slack.rae]
    pulse = {
        "account": "slack",
        "question": "How was your week?",
        "answer": "rating",
        "audience": {"channel": "ops"},
        "deliver": [{"account": "slack", "channel": "ops"}],
    }
    team.settings["campaigns"] = {"pulse": pulse}
    await team.start(prepare=lambda bot: setattr(bot.loop, "run_campaigns", True))
    asks = [await team.asked(voter, "How was your week?") for voter in voters]
    for voter, ask, score in zip(voters, asks, "5443", strict=True):
        await slack.press(voter, ask, score)
    first = await team.sees("About 4 out of 5, from 4 people", slack.ops)
    await slack.press(voters[0], asks[0], "1")
    edited = await team.sees("About 3 out of 5, from 4 people", slack.ops)
    assert (edited["ts"], len(slack.sent(slack.ops))) == (first["ts"], 1)
