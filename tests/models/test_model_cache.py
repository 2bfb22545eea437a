"""Building a model: from a folder, once, whatever happens meanwhile."""

import json
import os
import shutil
import subprocess
import sys
import threading
from functools import partial
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import huggingface_hub
import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download

from selfrag import InputError, OutageError
from selfrag.models.embedders import LocalEmbedder, make_embedder
from selfrag.models.onnx import cache
from selfrag.models.onnx.network import load
from selfrag.models.onnx.pins import PINS
from selfrag.models.onnx.source import Source
from selfrag.settings import DEFAULT_EMBEDDER, settings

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


def test_every_default_model_is_pinned():
    assert set(PINS) == {DEFAULT_EMBEDDER, settings().reranker, settings().reader, settings().nli}


@pytest.mark.parametrize("added", [b"", b" "])
def test_a_mirror_with_only_the_main_branch_serves_if_its_files_are_the_pinned_ones(added, monkeypatch):
    config = Source(DEFAULT_EMBEDDER).need("config.json").read_bytes() + added

    class Mirror(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if "/resolve/main/" in self.path else 404)
            self.send_header("X-Repo-Commit", "f" * 40)
            self.send_header("ETag", sha256(config).hexdigest())
            self.send_header("Content-Length", len(config))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(config)

    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        download = partial(hf_hub_download, endpoint=f"http://127.0.0.1:{mirror.server_port}", cache_dir="hub")
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
        try:
            if added:
                with pytest.raises(OutageError, match="is not that of revision 1110a24"):
                    Source(DEFAULT_EMBEDDER).need("config.json")
            else:
                assert Source(DEFAULT_EMBEDDER).need("config.json").parent.name == "f" * 40
        finally:
            mirror.shutdown()


def test_offline_the_default_embedder_has_its_own_window_and_another_is_not_guessed_at(folder, monkeypatch):
    """The hub's cache holds only what transformers would have fetched."""
    revision = PINS[DEFAULT_EMBEDDER].revision
    for name in (DEFAULT_EMBEDDER, "other/embedder"):
        home = Path("hub", f"models--{name.replace('/', '--')}")
        shutil.copytree(folder, home / "snapshots" / revision, symlinks=True)
        (home / "refs").mkdir()
        (home / "refs" / "main").write_text(revision)
    monkeypatch.setenv("SELFRAG_CACHE", "cache")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(Path("hub").resolve()))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    built = cache.built_folder(DEFAULT_EMBEDDER, "states")
    assert json.loads((built / "config.json").read_text())["window"] == 256
    with pytest.raises(OutageError, match=r"whether the model other/embedder has a sentence_bert_config\.json"):
        cache.built_folder("other/embedder", "states")


@pytest.mark.parametrize(("window", "is_kept"), [("256", True), ("512", False)])
def test_a_conversion_with_no_recorded_revision_is_kept_only_if_it_is_the_pinned_one(window, is_kept, monkeypatch):
    shared = cache.built_folder(DEFAULT_EMBEDDER, "states")
    old = Path(shutil.copytree(shared, Path("cache", shared.name), ignore=shutil.ignore_patterns("revision", "sizes")))
    (old / "config.json").write_text((old / "config.json").read_text().replace('"window": 256', f'"window": {window}'))
    (old / "sizes").write_text(str(sorted((path.name, path.stat().st_size) for path in old.iterdir())))
    monkeypatch.setenv("SELFRAG_CACHE", "cache")
    assert cache.built_folder(DEFAULT_EMBEDDER, "states") == old
    assert (old / "revision").exists() != is_kept and '"window": 256' in (old / "config.json").read_text()


def test_a_graph_with_its_weights_in_another_file_runs(folder, monkeypatch):
    monkeypatch.setenv("SELFRAG_CACHE", "cache")
    (folder / "model.safetensors").unlink()
    (folder / "onnx").mkdir()
    table = onnx.numpy_helper.from_array(np.tile(np.float32([3, 4]), (30_522, 1)), "table")
    ids = onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, None])
    states = onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [1, None, 2])
    gather = onnx.helper.make_node("Gather", ["table", "input_ids"], ["states"])
    graph = onnx.helper.make_graph([gather], "lookup", [ids], [states], [table])
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)])
    onnx.save(model, str(folder / "onnx" / "model.onnx"), save_as_external_data=True, location="model.onnx_data")
    assert LocalEmbedder(str(folder)).embed_query("leave").tolist() == pytest.approx([0.6, 0.8])
