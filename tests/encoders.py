"""An encoder for tests, which needs no download; and the real one's folder, which may."""

import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from pydantic import Field

from askbot.contracts.encoder import Encoder
from askbot.history.terms import words
from tests.support import ONLINE, missing

SYNONYMS = {"renew": "rotate", "tls": "certificates", "certs": "certificates", "broker": "kafka"}


class Thesaurus(Encoder):
    """A bag of words that knows a few synonyms. It notes each text, and raises any `faults`."""

    name: str = "thesaurus"
    texts: Any = Field(default_factory=list)
    faults: Any = Field(default_factory=list)

    def load(self):
        return self.name

    def encode(self, texts):
        if self.faults:
            raise self.faults.pop(0)
        self.texts.extend(texts)
        vectors = np.zeros((len(texts), 256), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in words(text):
                vector[crc32(SYNONYMS.get(word, word).encode()) % 256] += 1
        return vectors


@cache
def minilm_folder():
    code = "from askbot.plugins.encoders import minilm as m; print([*map(m._fetch, m.FILES)][-1])"
    fetch = subprocess.run([sys.executable, "-c", code], env=ONLINE, capture_output=True, text=True)
    if fetch.returncode:
        missing("needs all-MiniLM-L6-v2, which could not be fetched")
    return Path(fetch.stdout.strip()).parent
