"""Where records come from: a file, gzipped or not, or the files of a folder or a zip."""

import gzip
import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from posixpath import commonpath
from typing import IO, Any, NamedTuple

from askbot.contracts.errors import InputError

MAX_BYTES = 8 * 2**30  # of a file or an archive, unpacked
MAX_EXPANSION = 200  # real archives unpack to 3 to 30 times their size
MAX_MEMBERS = 2_000_000
_ALWAYS_UNPACKED = 8 * 2**20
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
def open_text(source: Source) -> Iterator[IO[str]]:
    with _explained(source.name), source.open() as file:
        metered = _Metered(source.name, file)
        stream = io.BufferedReader(metered)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            unpacked = _Metered(source.name, gzip.GzipFile(fileobj=stream), metered)
            stream = io.BufferedReader(unpacked)
        elif stream.peek(4).startswith(b"PK\x03\x04"):
            raise InputError(f"{source.name}: is a workbook or a zip. Save it as 'CSV UTF-8'.")
        yield io.TextIOWrapper(stream, encoding="utf-8-sig")


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


@contextmanager
def open_bundle(path: Path) -> Iterator[dict[str, Source]]:
    """The files of a folder or a zip by relative name, without any one folder that wraps them."""
    if path.is_dir():
        with _explained(str(path)):
            while len(inside := list(filter(_shown, path.iterdir()))) == 1 and inside[0].is_dir():
                path = inside[0]
            found = [*inside, *path.glob("*/*.json")]
        yield {_name(file.relative_to(path).as_posix()): Source.at(file) for file in found}
        return
    with _explained(str(path)), _open_zip(path) as archive:
        members = {_name(m.filename): m for m in archive.infolist() if not m.is_dir()}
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


def _open_zip(path: Path) -> zipfile.ZipFile:
    # Slack and macOS write names in UTF-8 without saying so.
    return zipfile.ZipFile(path, metadata_encoding="utf-8")


def _name(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\\", "/").lstrip("/")


def _shown(name: str | Path) -> bool:
    """Not the litter that file managers leave."""
    parts = [name.name] if isinstance(name, Path) else name.split("/")
    return not any(part.startswith(".") or part in ("__MACOSX", "Thumbs.db") for part in parts)
