"""The short, seeded run of `benchmarks.crashes --matrix`."""

from functools import partial

from tests.faults.harness import AT_SEND, ROLLBACKS, trial
from tests.faults.matrix import MatrixCommunity


async def test_kills_and_a_rollback_break_no_promise(tmp_path, synapse_url):
    community = partial(MatrixCommunity, synapse_url)
    verdict = await trial(tmp_path, community, AT_SEND[::2], 1, patience=30, rollback=ROLLBACKS[1])
    assert not verdict.broken
    assert verdict.seen["replies"] and verdict.seen["stops"] and verdict.seen["answers"]
