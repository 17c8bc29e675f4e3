"""DeBERTa-v3 (He, Gao and Chen 2021) for short texts, with the reader's three outputs.

It is written out here so that it works only on the distances that a text holds, which makes it
several times quicker on short replies, and so that it exports as a plain ONNX graph.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from askbot.reading.model import INTENTS, STANCES, YES_NO

WIDTH, HEADS, LAYERS, REACH = 384, 6, 12, 96
OUTPUTS = (len(INTENTS), len(YES_NO), len(STANCES))
_PRETRAINED_NAMES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "mixed": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "done": "output.LayerNorm",
}


def _batch(x: Tensor) -> int:
    """As a plain number, so that the exported graph, which reads one text, need not work it out."""
    return int(x.shape[0])


def _heads(x: Tensor) -> Tensor:
    return x.reshape(_batch(x), -1, HEADS, WIDTH // HEADS).transpose(1, 2)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.mixed, self.done = nn.LayerNorm(WIDTH, 1e-7), nn.LayerNorm(WIDTH, 1e-7)

    def forward(
        self, x: Tensor, distances: Tensor, near: slice, apart: Tensor, padding: Tensor | None
    ) -> Tensor:
        query, key, value = (_heads(project(x)) for project in (self.query, self.key, self.value))
        far_query, far_key = (
            _heads(project(distances[None])).transpose(2, 3)[..., near]
            for project in (self.query, self.key)
        )
        scores = (
            query @ key.transpose(2, 3)
            + (query @ far_key).gather(3, apart)
            + (key @ far_query).transpose(2, 3).gather(2, apart)
        ) * (3 * WIDTH / HEADS) ** -0.5
        weights = (scores if padding is None else scores + padding).softmax(-1)
        x = self.mixed(
            x + self.mix((weights @ value).transpose(1, 2).reshape(_batch(x), -1, WIDTH))
        )
        return self.done(x + self.down(F.gelu(self.up(x))))


class Network(nn.Module):
    def __init__(self, pretrained: dict[str, Tensor], pieces: list[int]) -> None:
        """`pieces` are the rows of the pretrained vocabulary to keep."""
        super().__init__()

        def load(module: nn.Module, name: str) -> nn.Module:
            module.load_state_dict({p: pretrained[f"{name}.{p}"] for p in ("weight", "bias")})
            return module

        words = pretrained["deberta.embeddings.word_embeddings.weight"][pieces]
        scales = words.abs().amax(1, keepdim=True) / 127
        self.register_buffer("words", (words / scales).round().to(torch.int8))
        self.register_buffer("scales", scales)
        self.embedded = load(nn.LayerNorm(WIDTH, 1e-7), "deberta.embeddings.LayerNorm")
        distances = pretrained["deberta.encoder.rel_embeddings.weight"][256 - REACH : 256 + REACH]
        normalize = load(nn.LayerNorm(WIDTH, 1e-7), "deberta.encoder.LayerNorm")
        self.register_buffer("distances", normalize(distances).detach())
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        for number, layer in enumerate(self.layers):
            for ours, theirs in _PRETRAINED_NAMES.items():
                load(getattr(layer, ours), f"deberta.encoder.layer.{number}.{theirs}")
        self.pool = load(nn.Linear(WIDTH, WIDTH), "pooler.dense")
        self.out = nn.Linear(2 * WIDTH, sum(OUTPUTS))
        # Yes-no and stance start as the base's entailment (1), contradiction (0) and neutral (2).
        inference = pretrained["classifier.weight"][[1, 0, 2, 1, 2, 0]]
        self.out.weight.data[len(INTENTS) :, :WIDTH] = inference / 2

    def forward(self, ids: Tensor) -> Tensor:
        """Rows of token ids, padded with zeros in training, to rows of scores."""
        length = ids.shape[1]
        places = torch.arange(length)
        apart = (places[:, None] - places[None, :] + length).expand(_batch(ids), HEADS, -1, -1)
        real = (ids > 0).float()
        padding = (real[:, None, None, :] - 1) * 1e4 if self.training else None
        x = self.embedded(self.words[ids].float() * self.scales[ids])
        for layer in self.layers:
            x = layer(x, self.distances, slice(REACH - length, REACH + length), apart, padding)
        mean = (x * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        pooled = torch.cat([F.gelu(self.pool(x[:, 0])), mean], -1)
        return self.out(F.dropout(pooled, 0.1, self.training))
