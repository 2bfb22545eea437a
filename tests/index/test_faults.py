"""Kills, races and damage. After each, the index opens, each file is whole, and the next ingest mends the rest."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict

import pytest

from selfrag import Index, StorageError
from selfrag.index import database, vectors
from selfrag.index.chroma_folder import ChromaFolder, all_ids
from selfrag.index.store import Store
from tests.conftest import ROOT
from tests.fakes import WordEmbeddings
from tests.ingest_process import cap_file_size

FILES, SECTIONS = 12, 20


@pytest.fixture(autouse=True)
def capped_file_size():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    cap_file_size()
    yield
    resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    return tmp_path / "docs"


@pytest.fixture
def index(tmp_path, folder):
    write(folder, "old")
    index = Index(tmp_path / "index", embeddings=WordEmbeddings())
    index.sync(folder)
    return index


def write(folder, edition, files=FILES, sections=SECTIONS):
    for file in range(files):
        (folder / f"{file}.md").write_text("\n".join(f"# S{n}\n\n{edition} f{file} s{n}\n" for n in range(sections)))


def start(index, folder, fault=""):
    command = [sys.executable, "-m", "tests.ingest_process", index.path, folder, fault]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline() == "started\n"
    return process


def editions(index, sections=SECTIONS):
    """Each file's edition, as search sees it, checking that the file is wholly of that one."""
    found = defaultdict(list)
    for passage in index.search("anything", 100_000):
        found[passage["source"]].append(passage["text"].split()[0])
    assert all(len(words) == sections and len(set(words)) == 1 for words in found.values())
    return [words[0] for words in found.values()]


def stored_vectors(index):
    with database.reading(index.path) as db:
        return Store(db).version(), set(map(str, Store(db).vectors.ids()))


def assert_next_ingest_mends(index, folder, edition, files=FILES, sections=SECTIONS):
    unfinished = files - editions(index, sections).count(edition)
    assert index.sync(folder).embedded <= unfinished * sections
    assert editions(index, sections) == [edition] * files
    version, ids = stored_vectors(index)
    with ChromaFolder(index.path).for_search(version) as collection:
        assert all_ids(collection) == ids and len(ids) == index.status()["passages"] == files * sections


def test_twenty_kills_at_random_moments(index, folder):
    chance, mixed = random.Random(0), 0
    for attempt in range(20):
        write(folder, f"new{attempt}")
        with start(index, folder, "slow") as process:
            # A file reports three times. After the last report come the clean-up and Chroma.
            reports = chance.randrange(3 * FILES) if attempt % 4 else 3 * FILES
            for _ in range(reports):
                process.stdout.readline()
            time.sleep(chance.uniform(0, 0.01 if attempt % 4 else 1.5))
            process.send_signal(chance.choice([signal.SIGKILL, signal.SIGTERM]))
        mixed += len(set(editions(index))) > 1
        assert_next_ingest_mends(index, folder, f"new{attempt}")
    assert mixed >= 5, "too few kills landed in the middle of an ingest"


@pytest.mark.parametrize("has_a_graph_already", [False, True])
def test_a_kill_during_chromas_flush(index, folder, has_a_graph_already):
    write(folder, "big", sections=200)
    if has_a_graph_already:
        index.sync(folder)
        write(folder, "bigger", sections=200)
    with start(index, folder, "flush") as process:
        process.communicate()
    assert process.returncode == -signal.SIGKILL and not (index.path / "chroma.seal").exists()
    assert_next_ingest_mends(index, folder, "bigger" if has_a_graph_already else "big", sections=200)


def test_two_ingests_at_once_embed_each_passage_once_while_questions_go_on(index, folder):
    write(folder, "new")
    with start(index, folder, "slow") as first, start(index, folder, "slow") as second:
        searches = 0
        while first.poll() is None or second.poll() is None:
            assert len(editions(index)) == FILES
            searches += 1
        embedded = sorted(int(process.stdout.read().split()[-1]) for process in (first, second))
    assert searches > 1 and embedded == [0, FILES * SECTIONS]
    assert_next_ingest_mends(index, folder, "new")


def test_a_reader_that_holds_chroma_lets_an_ingest_have_it(index, folder, monkeypatch):
    monkeypatch.setattr(vectors, "CHROMA_FROM_VECTORS", 0)
    reader = Index(index.path, embeddings=WordEmbeddings())
    for _ in range(600):
        if reader._shelf._vectors._held:
            break
        reader.search("old f3 s7")
        time.sleep(0.05)
    assert reader._shelf._vectors._held and reader.search("old f3 s7")[0]["text"] == "old f3 s7"
    write(folder, "new")
    with start(index, folder) as process:
        assert process.communicate()[1] == "" and process.returncode == 0
    assert ChromaFolder(index.path).claims(stored_vectors(index)[0])
    assert reader.search("new f3 s7")[0]["text"] == "new f3 s7"


def test_a_failed_write_is_a_clear_error_and_keeps_finished_files(index, folder):
    write(folder, "new")
    with start(index, folder, "full") as process:
        message = process.communicate()[1]
    assert process.returncode == 1 and "free space" in message and message.count("\n") == 1
    assert set(editions(index)) == {"old", "new"}
    assert_next_ingest_mends(index, folder, "new")


@pytest.mark.parametrize("damage", ["deleted", "truncated", "overwritten"])
def test_a_deleted_or_damaged_chroma_folder_is_rebuilt_without_embedding(index, folder, damage):
    if damage == "deleted":
        shutil.rmtree(index.path / "chroma")
    for path in (index.path / "chroma").glob("*/*.bin"):
        path.write_bytes(os.urandom(path.stat().st_size // (2 if damage == "truncated" else 1)))
    with ChromaFolder(index.path).for_search(stored_vectors(index)[0]) as collection:
        assert collection is None
    assert_next_ingest_mends(index, folder, "old")


def test_more_passages_in_one_file_than_chroma_takes_in_a_batch(tmp_path, folder):
    write(folder, "long", files=1, sections=5500)
    index = Index(tmp_path / "long", embeddings=WordEmbeddings())
    index.sync(folder)
    assert_next_ingest_mends(index, folder, "long", files=1, sections=5500)


def test_a_damaged_store_names_the_fix(index, folder):
    (index.path / "index.sqlite3").write_bytes(b"not a database" * 100)
    for use in (lambda: index.search("old"), lambda: index.sync(folder), index.status):
        with pytest.raises(StorageError, match="ingest again"):
            use()
