"""How long one reply takes to read, however hostile; and how seldom real posts read as stops."""

from collections import Counter
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean

from askbot.config.plugins import installed, load_answer_kind
from askbot.contracts.records import Question
from askbot.history.archive.files import read_posts
from askbot.reading import classify, understand

from .harness import cpu_seconds, data_folder
from .reading import read_rows

ASKED = 'How long was the wait? I am a bot. Say "please stop asking me" and I will not ask again.'
HOSTILE = [
    *"1 \n[(\"'`@>.,-:$*a🙂",
    *("1 ", "1.", "1,", "1-", "1h", "1:", "[quote]", "[quote=", "[code", "```", "> a\n", "@a "),
    *("@a", "no ", "please ", "stop ", "not a ", "one ", "half ", "ask @a ", "Aa ", "thanks "),
    *("ha", "i "),
    *("sorry ", "about ", "On ", "thanks for ", "Regards,\nA\n", "a. ", "http://", "you stupid "),
    *("dont ask me ", "these ", "please stop asking ", "how long was the ", "yes ", "ok ", "just "),
]
SIZES = (400, 4000, 40_000)
SAMPLE = 1000


def typical(replies: Path) -> None:
    seconds = []
    for row in read_rows(replies / "roles.jsonl"):
        question = Question("q", row["question"], choices=tuple(row.get("choices", ())))
        seconds.append(
            cpu_seconds(understand, row["reply"], question, load_answer_kind(row["kind"]))
        )
    first, *rest = seconds
    rest.sort()
    print(
        f"first reply {first * 1e3:.0f} ms; then mean {mean(rest) * 1e3:.1f}, "
        f"95th percentile {rest[len(rest) * 95 // 100] * 1e3:.1f}"
    )


def growth() -> None:
    kinds = [load_answer_kind(name) for name in installed("answers")]
    question = Question("q", "How long was the wait?", choices=("north", "south"))
    read = partial(understand, asked=ASKED)
    for kind in kinds:
        understand("It may have been quick, say 5", question, kind)  # loads the model
    print("characters  slowest reply  ms     times the same length of prose")
    for size in SIZES:
        seconds = {}
        for unit in ("The line was long, but it moved well enough today. ", *HOSTILE):
            text = (unit * size)[: size - 2] + " x"
            seconds[unit] = max(cpu_seconds(read, text, question, kind) for kind in kinds)
        worst, prose = max(seconds, key=seconds.__getitem__), next(iter(seconds.values()))
        print(f"{size:<11} {worst!r:14} {seconds[worst] * 1e3:<6.1f} {seconds[worst] / prose:.1f}")


def false_stops(communities: Path) -> None:
    for folder in sorted(path for path in communities.iterdir() if path.is_dir()):
        posts = Random(0).sample(list(read_posts(folder)), SAMPLE)
        read = Counter(classify(post.text) for post in posts)
        print(f"{folder.name}: of {SAMPLE}, {read['stop']} stops, {read['maybe-stop']} possible")


def main(data: Path) -> None:
    typical(data / "replies")
    growth()
    false_stops(data / "communities")


if __name__ == "__main__":
    main(data_folder(__doc__))
