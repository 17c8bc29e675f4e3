"""One search over 200,000 posts, and indexing beside fastembed (`pip install fastembed`).

The posts' vectors are those of 500 real texts, reused: a search takes as long whatever they hold.
"""

import time
from importlib.util import find_spec
from itertools import cycle, islice

import numpy as np
from msgspec.structs import replace

from askbot.history import History
from askbot.history.archive.files import load_history, read_questions
from askbot.history.search import search
from askbot.history.threads import embed_to_store, threads_of
from askbot.offline.searching import open_encoder
from askbot.plugins.encoders.minilm import FILES, REPOSITORY

from .harness import cpu_seconds, data_folder, report

POSTS, SAMPLE = 200_000, 500


def repeated(history):
    """Copies of an archive with ids of their own, up to `POSTS` posts."""
    copies = (
        replace(post, id=f"{n}/{post.id}", thread=post.thread and f"{n}/{post.thread}")
        for n in range(POSTS // len(history) + 1)
        for post in history
    )
    return History(islice(copies, POSTS))


def all_passages(history):
    threads = threads_of(history)
    return [p for thread in threads.waiting(len(history)) for p in threads.passages(thread)]


def milliseconds(history, encoder, vectors, questions):
    threads, history.encoder = threads_of(history), encoder
    digests = (passage.digest for passage in all_passages(history))
    threads.fill(threads.waiting(POSTS), dict(zip(digests, cycle(vectors))))
    view = history.everything()
    search(view, questions[0])  # builds the index of words
    taken = [1000 * cpu_seconds(search, view, question) for question in questions]
    return [f"{ms:.0f} ms" for ms in np.percentile(taken, [50, 95])]


def fastembed_with_the_same_model():
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    source = ModelSource(hf=REPOSITORY)
    TextEmbedding.add_custom_model("same", PoolingType.MEAN, True, source, 384, FILES[0])
    model = TextEmbedding("same")
    return lambda passages: list(model.embed([passage.text for passage in passages]))


def main():
    data, encoder = data_folder(__doc__), open_encoder("minilm")
    asked = read_questions(data / "earlier/asked-before.jsonl")[::2]
    indexers = {"askbot": lambda passages: embed_to_store(encoder, passages)}
    if find_spec("fastembed"):
        indexers["fastembed"] = fastembed_with_the_same_model()
    for name in ("forum-urho3d", "chat-gitter"):
        archive = load_history(data / "communities" / name)
        passages = all_passages(archive)
        sample = passages[:: len(passages) // SAMPLE][:SAMPLE]
        report([(name, "texts to embed", f"{len(passages):,} of {len(archive):,} posts")])
        for indexer, embed in indexers.items():
            started = time.perf_counter()
            cpu = cpu_seconds(embed, sample)
            rates = (SAMPLE / seconds for seconds in (cpu, time.perf_counter() - started))
            report([(name, indexer, "{:.0f} texts a CPU second, {:.0f} a second".format(*rates))])
        vectors = list(embed_to_store(encoder, sample).values())
        taken = milliseconds(repeated(archive), encoder, vectors, [q.text for q in asked])
        report([(name, "one search: median, 95th percentile", *taken)])


if __name__ == "__main__":
    main()
