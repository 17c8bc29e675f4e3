"""Saved models: `.npz` without pickle, so that a file is safe to open and outlives upgrades."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from askbot.contracts.errors import InputError

FORMAT_VERSION = 1
COLLABORATION = "collaboration"  # the one `kind` that is not a response model
MAX_UNPACKED_BYTES = 512 * 2**20

Arrays = Mapping[str, NDArray[Any]]


def save(path: Path, kind: str, about: Mapping[str, Any], arrays: Arrays) -> None:
    """Write a model whole or not at all. `about` is anything that JSON can hold."""
    header = json.dumps({"format": FORMAT_VERSION, "kind": kind, **about})
    contents: dict[str, Any] = {"header": np.array(header), **arrays}
    partial = path.with_name(path.name + ".partial")
    try:
        with partial.open("wb") as file:
            np.savez_compressed(file, **contents)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write the model: {error.strerror}") from error


def load(path: Path) -> tuple[dict[str, Any], Arrays]:
    """The header, with its `kind`, and the arrays."""
    try:
        with zipfile.ZipFile(path) as packed:
            if sum(entry.file_size for entry in packed.infolist()) > MAX_UNPACKED_BYTES:
                raise InputError(f"{path}: a model may unpack to 512 MB at most")
        with np.load(path, allow_pickle=False) as file:
            arrays = dict(file)
        header = json.loads(str(arrays.pop("header")))
        newer = header["format"] > FORMAT_VERSION
    except FileNotFoundError:
        raise InputError(f"{path}: no such model file; `askbot train` makes one") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path}: damaged, or not a model; `askbot train` makes one") from None
    if newer:
        raise InputError(f"{path}: a newer askbot saved this model; upgrade, or train it again")
    return header, arrays
