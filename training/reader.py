"""Rebuild the built-in reader: `python -m training.reader --data ../shared/data`."""

import argparse
import json
import random
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from tokenizers import CompiledTokenizer, Tokenizer, Truncation
from torch import Tensor

from askbot.reading.model import INTENTS, MAX_TOKENS, STANCES, WEIGHTS, YES_NO, model_input

from .examples import Example, held_out, one_pass
from .export import export
from .network import OUTPUTS, Network

BASE = "cross-encoder/nli-deberta-v3-xsmall"
REVISION = "a150876415327c80daeff35ca6f68f5ed8cf5c24"
PIECES = 16_000  # of the base's 128,000, so that the weights fit in 30 MB
FROZEN_LAYERS = 2
BATCH = 32
RATE = 2e-4
SMOOTHING = 0.01

Batch = tuple[Tensor, Tensor]


def small_vocabulary(examples: Sequence[Example]) -> tuple[str, list[int]]:
    """A tokenizer with the commonest lower-case pieces and the examples'; and their rows."""
    path = hf_hub_download(BASE, "tokenizer.json", revision=REVISION)
    whole = Tokenizer.from_file(path).compile()
    spec = json.loads(Path(path).read_bytes())
    vocabulary = spec["model"]["vocab"]
    kept = {0, 1, 2, 3} | {row for example in examples for row in _ids(example, whole)}
    usable = [
        row
        for row, (piece, _) in enumerate(vocabulary)
        if re.fullmatch("(?!<0x)▁?[!-@[-~]*", piece)
    ]
    for row in sorted(usable, key=lambda row: len(vocabulary[row][0].lstrip("▁")) > 1):
        if len(kept) < PIECES:
            kept.add(row)
    rows = sorted(kept)
    spec["model"]["vocab"] = [vocabulary[row] for row in rows]
    spec |= {"added_tokens": [], "normalizer": None}
    return json.dumps(spec, ensure_ascii=False, separators=(",", ":")), rows


def batches(
    examples: Sequence[Example], tokenizer: CompiledTokenizer, luck: random.Random
) -> Iterator[Batch]:
    """Token ids of like length, and for each the labels that would be right."""
    rows = [(_ids(e, tokenizer), _right(e)) for e in examples]
    rows.sort(key=lambda row: len(row[0]) + 6 * luck.random())
    starts = list(range(0, len(rows), BATCH))
    for start in luck.sample(starts, len(starts)):
        ids, right = zip(*rows[start : start + BATCH], strict=True)
        width = max(map(len, ids))
        yield torch.tensor([row + [0] * (width - len(row)) for row in ids]), torch.tensor(right)


def _ids(example: Example, tokenizer: CompiledTokenizer) -> list[int]:
    texts = model_input(example.question, example.reply)
    return tokenizer.encode(texts, truncation=Truncation(MAX_TOKENS)).ids


def _right(example: Example) -> list[bool]:
    return [
        *(intent in example.intents for intent in INTENTS),
        *(label == example.yes_no for label in YES_NO),
        *(label == example.stance for label in STANCES),
    ]


def loss(scores: Tensor, right: Tensor, smoothing: float = 0.0) -> Tensor:
    """For each output that has labels, minus the log of the chance given to the right ones."""
    total = torch.zeros(())
    for part, labels in zip(scores.split(OUTPUTS, 1), right.split(OUTPUTS, 1), strict=True):
        known = labels.any(1)
        logs = part[known].float().log_softmax(1)
        total = total - logs.masked_fill(~labels[known], -1e4).logsumexp(1).sum()
        total = total - smoothing * logs.mean(1).sum()
    return total / len(scores)


def fit(network: Network, steps: Sequence[Batch]) -> None:
    network.embedded.requires_grad_(False)
    network.layers[:FROZEN_LAYERS].requires_grad_(False)
    groups = [
        {"params": layer.parameters(), "lr": RATE * 0.95**depth}
        for depth, layer in enumerate(reversed(network.layers[FROZEN_LAYERS:]))
    ]
    groups.append({"params": network.pool.parameters(), "lr": RATE})
    groups.append({"params": network.out.parameters(), "lr": 1e-3})
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / 60, 1 - step / len(steps))
    )
    recent = 0.0
    for step, (ids, right) in enumerate(steps, 1):
        with torch.autocast("cpu", torch.bfloat16):
            error = loss(network(ids), right, SMOOTHING)
        error.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        recent += error.item() / 25
        if step % 25 == 0:
            print(
                f"{step}/{len(steps)}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True
            )
            recent = 0.0


@torch.no_grad()
def calibrate(network: Network, held: Sequence[Batch]) -> None:
    """Divide each output's scores by the temperature that fits held-out examples best."""
    scores = torch.cat([network(ids) for ids, _ in held])
    right = torch.cat([labels for _, labels in held])
    for rows in torch.arange(sum(OUTPUTS)).split(OUTPUTS):
        labels = torch.zeros_like(right)
        labels[:, rows] = right[:, rows]
        temperature = min(torch.arange(0.5, 3, 0.05), key=lambda t: loss(scores / t, labels))
        hits = right[:, rows].gather(1, scores[:, rows].argmax(1, keepdim=True))[labels.any(1)]
        print(f"held out: {hits.float().mean():.1%} right, temperature {temperature:.2f}")
        network.out.weight[rows] /= temperature
        network.out.bias[rows] /= temperature


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds replies/sentiment.jsonl")
    parser.add_argument("--passes", type=int, default=8)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    luck = random.Random(0)
    torch.manual_seed(0)
    passes = [one_pass(arguments.data, luck) for _ in range(arguments.passes)]
    vocabulary, rows = small_vocabulary([example for example in passes[0] if not example.stance])
    arguments.out.mkdir(exist_ok=True)
    (arguments.out / "tokenizer.json").write_text(vocabulary, encoding="utf-8")
    tokenizer = Tokenizer.from_str(vocabulary).compile()
    network = Network(
        load_file(hf_hub_download(BASE, "model.safetensors", revision=REVISION)), rows
    )
    fit(network, [batch for examples in passes for batch in batches(examples, tokenizer, luck)])
    calibrate(network, list(batches(held_out(arguments.data), tokenizer, luck)))
    export(network, arguments.out / "reader.onnx")


if __name__ == "__main__":
    main()
