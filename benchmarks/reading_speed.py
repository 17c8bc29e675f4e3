"""Reading takes linear time, and the stop grammar seldom fires on real posts."""

import argparse
import time
from pathlib import Path

from askbot.config.plugins import installed, load_answer_kind
from askbot.contracts.records import Question
from askbot.history.archive import read_posts
from askbot.reading import understand, wants_to_stop

ASKED = 'How long was the wait? I am a bot. Say "please stop asking me" and I will not ask again.'
HOSTILE = [
    *"1 \n[(\"'`@>.,-:$*a🙂",
    *(
        "1 ",
        "1.",
        "1,",
        "1-",
        "1h",
        "1:",
        "[quote]",
        "[quote=",
        "[code",
        "```",
        "> a\n",
        "@a ",
        "@a",
    ),
    *(
        "no ",
        "please ",
        "stop ",
        "not a ",
        "one ",
        "half ",
        "ask @a ",
        "Aa ",
        "thanks ",
        "ha",
        "i ",
    ),
    *("sorry ", "about ", "On ", "thanks for ", "Regards,\nA\n", "a. ", "http://", "you stupid "),
    *("dont ask me ", "these ", "please stop asking ", "how long was the ", "yes ", "ok ", "just "),
]
SIZES = (400, 4000, 40_000, 400_000)


def growth() -> None:
    kinds = [load_answer_kind(name) for name in installed("answers")]
    question = Question("q", "How long was the wait?", choices=("north", "south"))
    for kind in kinds:
        understand("It may have been quick, say 5", question, kind)  # loads the classifiers
    print("characters  slowest reply  ms     times the same length of prose")
    for size in SIZES:
        seconds = {}
        for unit in ("The line was long, but it moved well enough today. ", *HOSTILE):
            text = (unit * size)[: size - 2] + " x"
            start = time.process_time()
            for kind in kinds:
                understand(text, question, kind, asked=ASKED)
            seconds[unit] = (time.process_time() - start) / len(kinds)
        worst, prose = max(seconds, key=seconds.__getitem__), next(iter(seconds.values()))
        print(f"{size:<11} {worst!r:14} {seconds[worst] * 1e3:<6.1f} {seconds[worst] / prose:.1f}")


def false_stops(communities: Path) -> None:
    for folder in sorted(path for path in communities.iterdir() if path.is_dir()):
        stops = [wants_to_stop(post.text) for post in read_posts(folder)]
        print(f"{folder.name}: {sum(stops)} of {len(stops):,} posts read as a stop")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    communities = parser.parse_args().data / "communities"
    growth()
    false_stops(communities)


if __name__ == "__main__":
    main()
