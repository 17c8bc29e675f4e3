"""Where records come from: a file, gzipped or not, or the files of a folder or a zip."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from posixpath import commonpath
from typing import IO, Any, NamedTuple

from askbot.contracts.errors import InputError

MAX_BYTES = 8 * 2**30  # of a file or an archive, unpacked
MAX_EXPANSION = 200  # real archives unpack to 3 to 30 times their size
MAX_MEMBERS = 2_000_000
_ALWAYS_UNPACKED = 8 * 2**20
_BUFFER = 2**16
_DEEPEST = 5  # as in `export/teams/eng/ops/2024-03-09.json`
_DAMAGED = (EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error)


class Source(NamedTuple):
    name: str  # as errors show it
    open: Callable[[], IO[bytes]]

    @classmethod
    def at(cls, path: str | Path) -> "Source":
        return cls(str(path), lambda: Path(path).expanduser().open("rb"))


def _check_size(name: str, unpacked: int, packed: int) -> None:
    if unpacked > MAX_BYTES:
        raise InputError(f"{name}: holds over {MAX_BYTES >> 30} GB. Export a shorter period.")
    if unpacked > max(_ALWAYS_UNPACKED, MAX_EXPANSION * packed):
        raise InputError(
            f"{name}: unpacks to over {MAX_EXPANSION} times its size, which real archives do not."
            " If you trust it, unpack it yourself."
        )


class _Metered(io.RawIOBase):
    """Counts the bytes that pass, and holds them to the limits."""

    def __init__(self, name: str, stream: Any, packed: "_Metered | None" = None) -> None:
        self.name, self.stream, self.packed, self.count = name, stream, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self.stream.readinto(buffer)
        self.count += size
        _check_size(self.name, self.count, (self.packed or self).count)
        return size


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(
            f"{name}: is not UTF-8 text. Save it as UTF-8 (in a spreadsheet, as 'CSV UTF-8')."
        ) from None
    except _DAMAGED as error:
        raise InputError(f"{name}: is damaged or cut short ({error}). Copy it again.") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}. Check the path.") from None


@contextmanager
def _open_unpacked(source: Source) -> Iterator[IO[bytes]]:
    with _explained(source.name), source.open() as file:
        metered = _Metered(source.name, file)
        stream = io.BufferedReader(metered, _BUFFER)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            unpacked = _Metered(source.name, gzip.GzipFile(fileobj=stream), metered)
            stream = io.BufferedReader(unpacked, _BUFFER)
        elif stream.peek(4).startswith(b"PK\x03\x04"):
            raise InputError(f"{source.name}: is a workbook or a zip. Save it as 'CSV UTF-8'.")
        yield stream


@contextmanager
def open_text(source: Source) -> Iterator[IO[str]]:
    with _open_unpacked(source) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig")


def first_bytes(source: Source) -> bytes:
    """Enough of a file's start to tell its format."""
    with _open_unpacked(source) as stream:
        return stream.read(_BUFFER)


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


@contextmanager
def open_bundle(path: Path) -> Iterator[dict[str, Source]]:
    """The files of a folder or a zip by relative name, without any one folder that wraps them."""
    if path.is_dir():
        with _explained(str(path)):
            while len(inside := list(filter(_shown, path.iterdir()))) == 1 and inside[0].is_dir():
                path = inside[0]
            nested = (path.glob("*/" * depth + "*.js*") for depth in range(1, _DEEPEST))
            found = {file.relative_to(path).as_posix(): file for file in chain(inside, *nested)}
        yield {_name(name): Source.at(found[name]) for name in sorted(filter(_shown, found))}
        return
    with _explained(str(path)), zipfile.ZipFile(path) as archive:
        members = {_name(_member_name(m)): m for m in archive.infolist() if not m.is_dir()}
        members = {name: m for name, m in members.items() if _shown(name)}
        if len(members) > MAX_MEMBERS:
            raise InputError(f"{path}: holds over {MAX_MEMBERS:,} files. Export a shorter period.")
        _check_size(str(path), sum(m.file_size for m in members.values()), path.stat().st_size)
        for member in members.values():
            # Other methods cannot be unpacked a little at a time.
            if member.flag_bits & 1 or member.compress_type > zipfile.ZIP_DEFLATED:
                raise InputError(f"{path}: is encrypted or packed unusually. Unpack it yourself.")
        top = commonpath([name.rpartition("/")[0] for name in members] or [""])
        yield {
            name.removeprefix(f"{top}/"): Source(f"{path}/{name}", partial(archive.open, member))
            for name, member in members.items()
        }


def _member_name(member: zipfile.ZipInfo) -> str:
    """Slack and macOS write names in UTF-8 without saying so. Others stay as zipfile reads them."""
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _name(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").lstrip("/")


def _shown(name: str | Path) -> bool:
    """Not the litter that file managers leave."""
    parts = [name.name] if isinstance(name, Path) else name.split("/")
    return not any(part.startswith(".") or part in ("__MACOSX", "Thumbs.db") for part in parts)
