"""Kill `askbot run` with SIGKILL while it faces unreliable servers, and count what broke."""

import argparse
import asyncio
import random
import sys
from collections import Counter
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

from tests.faults.communities import COMMUNITIES
from tests.faults.harness import MOMENTS, ROLLBACKS, Verdict, trial
from tests.faults.matrix import MatrixCommunity
from tests.synapse import synapse

KILLS_A_TRIAL = 5  # after more, a community has used up its limits and nothing is being sent


async def run(kills: int, seed: int, at_once: int, patience: float, matrix: str | None) -> Verdict:
    turns = asyncio.Semaphore(at_once)

    async def one(number: int) -> Verdict:
        platform = "matrix" if matrix else list(COMMUNITIES)[number % len(COMMUNITIES)]
        moments = random.Random(number).sample(MOMENTS, KILLS_A_TRIAL)
        rollback = (None, *ROLLBACKS)[number // 3 % 3]
        rival = platform == "slack" and number % 2 == 0
        async with turns:
            folder = Path(mkdtemp(prefix=f"askbot-crashes-{number}-"))
            try:
                verdict = await trial(
                    folder,
                    partial(MatrixCommunity, matrix) if matrix else platform,
                    moments,
                    number,
                    patience=patience,
                    rollback=rollback,
                    second_socket=rival,
                )
            except AssertionError as error:  # such as a bot that never starts
                verdict = Verdict(Counter({str(error).partition("\n")[0]: 1}))
        if verdict.broken:
            print(
                f"{platform}, seed {number}: {dict(verdict.broken)}, see {folder}", file=sys.stderr
            )
        else:
            print(f"{platform}, seed {number}: all promises kept", file=sys.stderr)
            rmtree(folder)
        return verdict

    trials = range(seed, seed + -(-kills // KILLS_A_TRIAL))
    return sum(await asyncio.gather(*map(one, trials)), Verdict())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--at-once", type=int, default=3, help="trials that run side by side")
    parser.add_argument("--patience", type=float, default=15, help="seconds to wait for a moment")
    parser.add_argument("--matrix", action="store_true", help="a real Synapse, not the fakes")
    options = vars(parser.parse_args())
    with synapse() if options["matrix"] else nullcontext() as url:
        verdict = asyncio.run(run(**options | {"matrix": url}))
    print(f"kills: {verdict.kills.total()} {dict(verdict.kills)}")
    print(f"seen: {dict(verdict.seen)}")
    print(f"promises broken: {dict(verdict.broken) or 'none'}")
    sys.exit(bool(verdict.broken))


if __name__ == "__main__":
    main()
