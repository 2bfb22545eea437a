"""Building a model: from a folder, once, whatever happens meanwhile."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from selfrag import InputError
from selfrag.models.embedders import LocalEmbedder, make_embedder
from selfrag.models.onnx.network import load
from selfrag.settings import DEFAULT_EMBEDDER

EMBED = """import sys, selfrag.models.embedders as embedders
print(round(float(embedders.LocalEmbedder(sys.argv[1]).embed_query("hi")[0]), 4))"""
LOUD = "import logging; logging.basicConfig(); logging.getLogger('selfrag').setLevel('INFO'); "
DIE_MID_BUILD = "import os, numpy; numpy.save = lambda *_: os._exit(9); "
NO_NETWORK = "import socket; socket.socket.connect = socket.getaddrinfo = None; "


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "model").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / "model" / name).symlink_to(hf_hub_download(DEFAULT_EMBEDDER, name))
    return tmp_path / "model"


def start(name, prelude="", **variables):
    environment = os.environ | {"SELFRAG_CACHE": "cache"} | variables
    command = [sys.executable, "-c", LOUD + prelude + EMBED, name]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_after_a_kill_two_processes_build_once_and_damage_is_mended(folder):
    expected = f"{round(float(LocalEmbedder().embed_query('hi')[0]), 4)}\n"
    with start(folder, DIE_MID_BUILD) as killed:
        assert killed.wait() == 9
    replies = [process.communicate() for process in [start(folder), start(folder)]]
    assert [out for out, _ in replies] == [expected] * 2
    assert sum("preparing" in err for _, err in replies) == 1
    (graph,) = Path("cache").glob("*/model.onnx")
    graph.write_bytes(graph.read_bytes()[:1000])
    assert start(folder).communicate()[0] == expected


def test_a_cached_model_needs_neither_the_network_nor_its_download():
    first = start(DEFAULT_EMBEDDER).communicate()[0]
    assert first and start(DEFAULT_EMBEDDER, NO_NETWORK, HF_HOME="empty").communicate() == (first, "")


def test_a_ready_made_onnx_model_gives_the_same_vectors():
    ours, theirs = (
        LocalEmbedder(name).embed_query("annual leave") for name in (DEFAULT_EMBEDDER, "Xenova/all-MiniLM-L6-v2")
    )
    assert ours @ theirs > 0.98


def test_a_missing_or_incomplete_folder_names_the_fix(folder, monkeypatch):
    monkeypatch.setenv("SELFRAG_CACHE", "cache")
    with pytest.raises(InputError, match="no model folder"):
        LocalEmbedder("./no/such/model").embed_query("hi")
    (folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"model\.safetensors"):
        LocalEmbedder(str(folder)).embed_query("hi")


def test_an_embedders_own_prompts_and_pooling_are_followed_but_not_in_an_older_index(tmp_path):
    folder = tmp_path / "model"
    (folder / "1_Pooling").mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).symlink_to(hf_hub_download(DEFAULT_EMBEDDER, name))
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "Find: "}}')
    (folder / "1_Pooling" / "config.json").write_text('{"pooling_mode_max_tokens": true}')
    stated, network = LocalEmbedder(str(folder)), load(str(folder), "states")
    expected = network.run(network.encode("Find: leave")).max(axis=0)
    assert stated.embed_query("leave") == pytest.approx(expected / np.linalg.norm(expected), abs=1e-5)
    assert make_embedder(str(folder), recorded=stated.name).name == stated.name != str(folder)
    older = make_embedder(str(folder), recorded=str(folder))
    assert older.name == str(folder) and older.embed_query("leave") @ LocalEmbedder().embed_query("leave") > 0.999
