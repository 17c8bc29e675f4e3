"""all-MiniLM-L6-v2, quantised, in ONNX: fetched once from its hub, or read from a folder."""

from collections.abc import Sequence
from functools import cache
from hashlib import blake2b
from pathlib import Path

import numpy as np

from askbot.contracts.encoder import Encoder, Vectors
from askbot.contracts.errors import AskbotError, InputError
from askbot.history.onnx import Transformer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
MAX_TOKENS = 128
_HUB_PATIENCE = 10.0  # seconds


class MiniLM(Encoder):
    model: Path | None = None  # a folder that holds `FILES`; without it, the hub's

    def load(self) -> str:
        return _open(self.model)[0]

    def encode(self, texts: Sequence[str]) -> Vectors:
        transformer = _open(self.model)[1]
        return np.array([transformer(text)[0].mean(axis=0) for text in texts], np.float32)


@cache
def _open(folder: Path | None) -> tuple[str, Transformer]:
    """The model and its id. A process builds each once."""
    weights, tokenizer = (_find(folder, name) if folder else _fetch(name) for name in FILES)
    try:
        content = weights.read_bytes()
        transformer = Transformer(content, tokenizer, MAX_TOKENS)
    except Exception as error:
        raise InputError(
            f"{tokenizer.parent}: the model there is damaged ({str(error)[:100]}); copy it again"
        ) from None
    return f"minilm-{MAX_TOKENS}-{blake2b(content, digest_size=6).hexdigest()}", transformer


def _find(folder: Path, name: str) -> Path:
    """A file where the hub keeps it, or at the top of the folder, where a browser saves it."""
    for path in (folder / name, folder / Path(name).name):
        if path.is_file():
            return path
    raise InputError(f"{folder}: it holds no {name}; copy that from huggingface.co/{REPOSITORY}")


def _fetch(name: str) -> Path:
    import huggingface_hub as hub

    if isinstance(cached := hub.try_to_load_from_cache(REPOSITORY, name), str):
        return Path(cached)
    try:
        # A download would keep trying an unreachable hub for minutes; this tries once.
        hub.get_hf_file_metadata(hub.hf_hub_url(REPOSITORY, name), timeout=_HUB_PATIENCE)
        return Path(hub.hf_hub_download(REPOSITORY, name))
    except Exception as error:
        raise AskbotError(
            f"{REPOSITORY} could not be fetched ({type(error).__name__}). Let this machine reach"
            f" huggingface.co once, or copy its {' and '.join(FILES)} to a folder and name that"
            " as `model` under [search]"
        ) from None
