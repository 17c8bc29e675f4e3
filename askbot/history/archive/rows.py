"""Text to rows of named values, each with its line number."""

import csv
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice, repeat
from typing import IO, Any

from askbot.contracts.errors import InputError

MAX_RECORD = 16_000_000  # characters
MAX_ROOM = 500_000_000  # Element saves a whole room as one record
_BLOCK = 2**16
_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")

Row = tuple[int, Mapping[str, Any]]


def fold(name: str) -> str:
    """`Created At`, `createdAt` and `created_at` are one name."""
    return "".join(filter(str.isalnum, name.casefold()))


def _too_long(name: str, line: int, limit: int) -> InputError:
    return InputError(
        f"{name}, line {line}: a record is over {limit:,} characters. Shorten or remove it."
    )


def json_rows(name: str, text: IO[str], start: str = "") -> Iterator[Row]:
    """Objects one a line, spread over lines, or in an array: all are read a block at a time."""
    decode, skip = json.JSONDecoder().raw_decode, _BETWEEN_RECORDS.match
    line, pending, more = 1, "", True
    while more:
        fresh = start + text.read(max(_BLOCK, len(pending))) + text.readline(_BLOCK)
        block, start, more = pending + fresh, "", bool(fresh)
        limit = MAX_ROOM if '"exported_by"' in block[:_BLOCK] else MAX_RECORD
        end = counted = 0
        while True:
            begin = skip(block, end).end()  # type: ignore[union-attr]
            line, counted = line + block.count("\n", counted, begin), begin
            if begin == len(block):
                break
            try:
                row, end = decode(block, begin)
            except json.JSONDecodeError as error:
                cut_off = error.msg.startswith("Unterminated") or error.pos > len(block) - 16
                if more and cut_off:
                    break
                at = line + block.count("\n", begin, min(error.pos, len(block.rstrip())))
                raise InputError(
                    f"{name}, line {at}: this is not JSON ({error.msg.removesuffix(' at')})."
                    ' Each line should be one whole object, like {"id": "1", ...}.'
                ) from None
            except (RecursionError, ValueError):
                raise InputError(
                    f"{name}, line {line}: is nested hundreds of levels deep, or has a number"
                    " thousands of digits long. Remove that field."
                ) from None
            if not isinstance(row, dict):
                raise InputError(
                    f'{name}, line {line}: expected an object, like {{"id": "1", ...}}.'
                )
            if end - begin > limit:
                raise _too_long(name, line, limit)
            yield line, row
        if len(pending := block[begin:]) > limit:
            raise _too_long(name, line, limit)


class Table:
    """CSV. The header is the first line that names the most of the columns that are needed."""

    def __init__(
        self, name: str, text: IO[str], start: str, needed: Collection[str], others: Collection[str]
    ) -> None:
        """`others` are columns that may stand in for the needed ones."""
        self.name = name
        self._line = self._size = 0
        rest = iter(partial(text.readline, MAX_RECORD + 1), "")
        lines = chain(start.splitlines(keepends=True), rest)
        required = set(map(fold, needed))
        wanted = self._wanted = required | set(map(fold, others))
        csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
        best, seen = (-1, 0), []
        for line in self._limited(islice(lines, _TITLE_ROWS)):
            seen.append(line)
            for separator in _SEPARATORS:
                cells = next(
                    csv.reader([line[:_BLOCK]], delimiter=separator, skipinitialspace=True)
                )
                score = (len(wanted & set(map(fold, cells))), sum(map(bool, cells)))
                # With nothing matched, a line of data must not displace the header above it.
                if score > best and (score[0] or best[1] < 2):
                    best, self.separator, self.header_line = score, separator, self._line
                    self.header = [cell.strip() for cell in cells]
                    self._spaced = f"{separator} " in line
            if required <= set(map(fold, self.header)):
                break
        self._line, self._size = self.header_line, 0
        self._lines = self._limited(chain(seen[self.header_line :], lines))

    def _limited(self, lines: Iterable[str]) -> Iterator[str]:
        for line in lines:
            self._line += 1
            self._size += len(line)
            if self._size > MAX_RECORD:
                raise _too_long(self.name, self._line, MAX_RECORD)
            yield line

    def __iter__(self) -> Iterator[Row]:
        header, first = self.header, self._line + 1
        fewest = max(
            (n for n, cell in enumerate(header, 1) if fold(cell) in self._wanted), default=0
        )
        reader = csv.reader(
            self._lines, delimiter=self.separator, skipinitialspace=self._spaced, strict=True
        )
        cure = f"Put text that holds {self.separator!r} or quotes in quotes, and double its own."
        try:
            for cells in reader:
                if "".join(cells).strip(" \t`") and cells != header:  # nor a code fence
                    if len(cells) < fewest or "".join(cells[len(header) :]).strip():
                        raise InputError(
                            f"{self.name}, line {first}: has {len(cells)} cells but the header has"
                            f" {len(header)}. {cure}"
                        )
                    yield first, dict(zip(header, chain(cells, repeat("")), strict=False))
                first, self._size = self._line + 1, 0
        except csv.Error:
            raise InputError(f"{self.name}, line {first}: a quote is not closed. {cure}") from None
