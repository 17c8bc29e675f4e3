"""What shapes the simulated community, and how badly its platform behaves."""

from typing import Annotated

from pydantic import Field

from askbot.contracts.options import Options, Span, Zone
from askbot.contracts.time import DAY

Share = Annotated[float, Field(ge=0, le=1)]
Spread = Annotated[float, Field(ge=0, le=5)]


class MockOptions(Options):
    url: str | None = None  # every account may have one; nothing is ever sent to this one
    seed: int = Field(0, ge=0)
    people: int = Field(2000, ge=2, le=1_000_000)
    posts_per_day: int = Field(3000, ge=0, le=500_000)
    history: Span = 30 * DAY  # how far back `backfill` reaches
    topic_share: Share = 0.3  # of posts, about what the campaigns watch for
    timezones: tuple[Zone, ...] = Field(
        (
            *("America/New_York",) * 3,
            *("America/Los_Angeles", "America/Chicago", "Europe/London", "Europe/Berlin"),
            *("Asia/Kolkata", "Asia/Tokyo", "Australia/Sydney"),
        ),
        min_length=1,
    )

    # Mahmud et al. got replies from 26-42% of on-topic strangers, and 16 of 466 off-topic ones.
    on_topic_rate: Share = 0.33
    off_topic_rate: Share = 0.012  # opt-outs, and those who know but have not said so, add to it
    reply_delay: Span = Field(300.0, gt=0)  # the median, for someone who is online
    activity_spread: Spread = 1.1  # the standard deviation of log posting rates
    helpfulness_spread: Spread = 1.2  # that of the log odds of replying
    activity_link: float = Field(0.3, ge=-1, le=1)  # the correlation between those two
    presence_effect: Spread = 0.8  # log odds gained by having just posted
    noise: Spread = 0.25  # how far one person's answer strays from the truth
    joke_share: Share = 0.04
    non_answer_share: Share = 0.05  # of replies: "let me check", out of office, a question back
    volunteer_rate: Share = 0.02
    opt_out_rate: Share = 0.01
    unreachable_share: Share = 0.02  # bots, `#nobot` profiles and closed inboxes
    flag_rate: Share = 0.03  # of off-topic asks; on-topic ones are flagged a thirtieth as often
    flags_to_suspend: int = Field(5, ge=1)  # within a week

    group_size: int = Field(40, ge=2)  # of any channel or group that a campaign polls
    poll_rate: Share = 0.6  # of its members, how many reply
    keen_bias: float = Field(0.3, ge=-5, le=5)  # rating points for each deviation of helpfulness

    rate_limit_rate: Share = 0.0
    failure_rate: Share = 0.0
