"""Simulated: `quota` through the whole loop on the mock platform, with the built-in model.

The model was not trained on the mock, so its chances are as imperfect as on any new platform.
"""

import argparse
import logging

from askbot.cli.common import print_table
from askbot.config.settings import Settings
from askbot.offline.trials.simulation import simulate

# Large enough that an hourly question finds a hundred people whom it has not asked yet.
COMMUNITY = {"people": 20_000, "posts_per_day": 8000, "topic_share": 0.8, "history": "7d"}
CEILINGS = {"quota": (18, 60), "top-k": (14, 17, 20), "random": (20, 28)}


def settings(max_asks: int) -> Settings:
    campaign = {
        "account": "mock",
        "question": "How long was the wait at security?",
        "answer": "duration",
        "want": 3,
        "within": "1h",
        "repeat": "0 * * * *",
        "max_asks": max_asks,
        "watch": {"any": ["airport", "security"]},
    }
    return Settings.model_validate(
        {
            "operator": "the travel desk",
            "accounts": {"mock": {"adapter": "mock", **COMMUNITY}},
            "limits": {"quiet_hours": "none", "asks_per_day": 10_000},
            "campaigns": {"wait": campaign},
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4, help="of two days each")
    runs = parser.parse_args().runs
    logging.disable(logging.WARNING)  # closed inboxes are part of the simulation
    rows = []
    for name, ceilings in CEILINGS.items():
        for ceiling in ceilings:
            [trial] = simulate("wait", [name], config=settings(ceiling), runs=runs, days=2).values()
            size = len(trial.inquiries)
            success, asks = sum(trial.answered) / size, trial.asks / size
            rows.append([name, ceiling, size, f"{success:.1%}", f"{asks:.1f}"])
    print_table(["simulated", "max_asks", "inquiries", "success", "asks"], rows)


if __name__ == "__main__":
    main()
