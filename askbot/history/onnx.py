"""Run a transformer in ONNX with its tokenizer. Search and the reading of replies share this."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_CHARACTERS_PER_TOKEN = 20  # generous; it only spares tokenizing text that would be cut anyway


class Transformer:
    """Reads one text a call, unpadded, on one thread. Several threads may call it at once.

    In a batch, a quantised model's result would depend on the other texts, and padding is slower.
    """

    def __init__(self, model: Path | bytes, tokenizer: Path, max_tokens: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # failures are raised, so they need not be printed too
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(tokenizer)).compile()
        self._truncation = Truncation(max_tokens)
        self._longest = max_tokens * _CHARACTERS_PER_TOKEN

    def __call__(self, text: str, second: str | None = None) -> list[NDArray[np.float32]]:
        """The model's outputs for a text or a pair of texts, without the batch dimension."""
        tokens = self._tokenizer.encode(
            self._clip(text) if second is None else (self._clip(text), self._clip(second)),
            encode_special_tokens=True,  # a typed "[SEP]" stays text
            padding=None,
            truncation=self._truncation,
        )
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        feed = {name: np.array([given[name]], np.int64) for name in self._inputs}
        return [output[0] for output in self._session.run(None, feed)]

    def _clip(self, text: str) -> str:
        """The tokenizer refuses half of a surrogate pair, which JSON can carry."""
        return text[: self._longest].encode(errors="replace").decode()
