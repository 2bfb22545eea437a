"""Search at 100,000 passages against 10,000, and Chroma's recall against an exact scan."""

import json
import random
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import fmean, median

import numpy as np

from evals.prepare import prepare
from evals.speed.measure import seconds
from selfrag import Index
from selfrag.index.chroma_folder import ChromaFolder
from selfrag.index.store import FileRecord
from selfrag.index.stored_passages import text_digest
from selfrag.index.vectors import CHROMA_FROM_VECTORS, VectorSearch
from selfrag.models.embedders import LocalEmbedder
from selfrag.records import Chunk, Identity


def synthetic_index(folder: Path, size: int, texts: list[str], vectors: np.ndarray) -> Index:
    """Real passages over and over, so that words are as common as in life, each with its vector a little moved."""
    index, noise = Index(folder), np.random.default_rng(0)
    with index._writing(None) as writer:
        writer.store.set_meta("embedder", LocalEmbedder().name)
        writer.store.set_meta("dimensions", vectors.shape[1])
        for start in range(0, size, 1000):
            picks = random.Random(start).sample(range(len(texts)), 1000)
            chunks = [Chunk(texts[pick], None, None, f"{start} {pick}") for pick in picks]
            moved = vectors[picks] + noise.normal(0, 0.02, (1000, vectors.shape[1])).astype(np.float32)
            moved /= np.linalg.norm(moved, axis=1, keepdims=True)
            writer.store.vectors.add(
                (text_digest(each.embedded), row.tobytes()) for each, row in zip(chunks, moved, strict=True)
            )
            tags = json.dumps({"half": start // 1000 % 2, "tenth": start // 1000 % 10})
            writer.store.put_file(FileRecord(f"document:{start}", "", None, metadata=tags), Identity(), chunks)
    return index


def main(data: Path) -> None:
    _, manual, cases = next(prepare(data, ["postgres"]))
    questions = [case.question for case in cases]
    with manual._reading() as store, ChromaFolder(manual.path).for_search(store.version()) as chroma:
        recalls, scan = [], VectorSearch(manual.path)
        for vector in map(LocalEmbedder().embed_query, questions):
            found = set(map(int, chroma.query(vector, n_results=50, include=[])["ids"][0][:10]))
            recalls.append(len(found & set(scan.nearest(store, vector, 10))) / 10)
        print(f"recall@10 on the manual's {store.count_passages()} real vectors: {fmean(recalls):.3f}", flush=True)
        pairs = store.vectors.by_passage()
        passages = store.passages(pairs)
        texts = [passages[number]["text"] for number in pairs]
        vectors = np.stack(list(store.vectors.read(pairs.values())))

    with tempfile.TemporaryDirectory() as scratch:
        indexes = {size: synthetic_index(Path(scratch, str(size)), size, texts, vectors) for size in (10_000, 100_000)}
        scanning = seconds(indexes[100_000].search, "first")
        for size, index in indexes.items():
            for _ in range(600):  # until it is as a process that has been up for a while
                index.search("warm")
                if size < CHROMA_FROM_VECTORS or index._shelf._vectors._held:
                    break
                time.sleep(0.1)
        rounds = [[seconds(index.search, question) for index in indexes.values()] for question in questions * 3]
        small, large = (median(column) * 1000 for column in zip(*rounds, strict=True))
        print(f"{small:.1f} ms at 10,000 and {large:.1f} ms at 100,000: {large / small:.1f} times")
        for key in ("half", "tenth"):
            search = partial(indexes[100_000].search, search_kwargs={"filter": {key: 0}})
            pairs = [(seconds(indexes[100_000].search, each), seconds(search, each)) for each in questions * 3]
            plain, filtered = (median(column) * 1000 for column in zip(*pairs, strict=True))
            print(f"filtered to a {key}: {filtered:.1f} ms, {filtered / plain:.1f} times an unfiltered search")
        print(f"a process's first search at 100,000: {scanning:.2f} s")
        indexes[100_000].remove("0")  # makes the reader let go of Chroma before the folder goes
