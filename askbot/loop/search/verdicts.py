"""What became of a post when the bot dealt with it before, which decides if it is shown again."""

from collections.abc import Sequence
from dataclasses import dataclass

from askbot.contracts.records import Post
from askbot.ledger import Connection, inquiries, replies

from .past_requests import stands, wording


@dataclass(frozen=True)
class Said:
    account: str
    post: Post
    text: str  # their own words, or the operator's correction of them
    corrected: bool = False


def reusable(db: Connection, answers: Sequence[Said]) -> tuple[Said, ...]:
    """With their corrections. One inquiry's verdict against a post holds for every other.

    Left out are replies to campaigns, and what was no answer, was taken back or did not help.
    """
    kept = []
    for said in answers:
        for reply in replies.of_posts(db, said.account, [said.post.id]):
            inquiry = inquiries.get(db, reply.inquiry or 0)
            if inquiry is None:
                continue
            if inquiry.campaign or inquiry.helpful is False or not stands(reply):
                break
            if reply.corrected:
                said = Said(said.account, said.post, wording(reply), corrected=True)
        else:
            kept.append(said)
    return tuple(kept)
