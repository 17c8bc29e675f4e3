"""The arguments and the output that commands share."""

import io
import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from askbot.contracts.errors import InputError

if TYPE_CHECKING:
    from askbot.history import History

ConfigFile = Annotated[Path, typer.Option("--config", "-c", help="The configuration file.")]
DEFAULT_CONFIG = Path("askbot.toml")
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text for people.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
ModelFile = Annotated[
    Path | None, typer.Option("--model", help="From `askbot train`. Default: the built-in one.")
]
HistoryFile = Annotated[
    Path,
    typer.Argument(
        metavar="HISTORY", help="A Slack, Discourse or Element export, or a file of posts."
    ),
]
Renames = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN", help="Read a field from another column."),
]
Public = Annotated[
    list[str] | None,
    typer.Option(
        "--public",
        metavar="CHANNEL",
        help="Everyone may read it, though the export does not say so.",
    ),
]

_LOG_EVERY = 10  # seconds
# In people's text these would drive the terminal, or reverse what it shows.
_CONTROLS = [
    *range(9),
    *range(11, 32),
    *range(127, 160),
    *range(0x2028, 0x202F),
    *range(0x2066, 0x206A),
]
_INERT = dict.fromkeys(_CONTROLS, " ")
_ESCAPED = {code: f"\\u{code:04x}" for code in _CONTROLS}


def parse_renames(pairs: Sequence[str] | None) -> dict[str, str]:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--map {pair}: write it as FIELD=COLUMN, such as author=user_id")
    return dict(pair.split("=", 1) for pair in pairs or ())


def read_history(
    path: Path, renames: Sequence[str] | None, public: Sequence[str] | None
) -> "History":
    from askbot.history.archive.files import load_history

    return load_history(path, renames=parse_renames(renames), public=public or ())


def check_writable(out: Path, *inputs: Path | None) -> None:
    """Refuse a bad --out before the work, not after it."""
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out {out}: name a file in a folder that exists")
    if any(given and given.resolve() == out.resolve() for given in inputs):
        raise InputError(f"--out {out}: that would overwrite an input; name another file")


def inert(text: str) -> str:
    return text.translate(_INERT)


class InertFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return inert(super().format(record))


def prepare_output() -> None:
    """Files and pipes get UTF-8 in any locale. A terminal gets escapes for what it cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if logging.lastResort:
        logging.lastResort.setFormatter(InertFormatter())


def print_json(*lines: object) -> None:
    """One line of JSON for each value."""
    from msgspec.json import Encoder

    sys.stdout.write(Encoder().encode_lines(lines).decode().translate(_ESCAPED))


def say(text: str = "", style: str = "") -> None:
    """A paragraph for people. It is never read as markup."""
    from rich import get_console
    from rich.text import Text

    get_console().print(Text(inert(text), style))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box, get_console
    from rich.table import Column, Table
    from rich.text import Text

    columns = [Column(Text(inert(heading)), overflow="fold") for heading in headings]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(Text(inert(str(cell))) for cell in row))
    get_console().print(table)


@contextmanager
def progress(title: str) -> Iterator[Callable[[float], None]]:
    """A bar on standard error; in a log, a line now and then. Call it with the share done."""
    if not sys.stderr.isatty():
        written = time.monotonic()

        def write(done: float) -> None:
            nonlocal written
            if time.monotonic() - written >= _LOG_EVERY:
                written = time.monotonic()
                typer.echo(f"{title}: {done:.0%}", err=True)

        yield write
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done: bar.update(task, total=1, completed=done)
