"""The local path, warm and cold, against the same models and passages on PyTorch."""

import shutil
import sys
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from evals.prepare import WORK, prepare
from evals.speed import baselines
from evals.speed.measure import SELFRAG, process, seconds
from selfrag import Index, build_graph
from selfrag.index.store import Store
from selfrag.models.onnx.network import load, on_all_cores
from selfrag.settings import CORES

COLD_RUNS = 3


def copy_to_chroma(index: Index, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    collection = baselines.vector_store(str(folder))._collection
    store: Store
    with index._reading() as store:
        pairs = list(store.vectors.by_passage().items())
        for start in range(0, len(pairs), 5000):
            batch = dict(pairs[start : start + 5000])
            passages = store.passages(batch)
            texts = [f"{passages[n]['section']}\n{passages[n]['text']}" for n in batch]
            vectors = np.stack(list(store.vectors.read(batch.values())))
            collection.add(list(map(str, batch)), vectors, documents=texts)


def matrix_rates() -> None:
    """Operations a second in a bare int8 product on every core, and in each model's matrices."""
    size, tokens = 1024, 160
    weights = numpy_helper.from_array(np.ones((size, size), np.int8), "w")
    x, y = (helper.make_tensor_value_info(*each, None) for each in (("x", TensorProto.UINT8), ("y", TensorProto.INT32)))
    graph = helper.make_graph([helper.make_node("MatMulInteger", ["x", "w"], ["y"])], "product", [x], [y], [weights])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, inputs = (
        onnxruntime.InferenceSession(model.SerializeToString(), options),
        {"x": np.ones((size, size), np.uint8)},
    )
    runs = 8 * CORES
    peak = (
        runs
        * 2
        * size**3
        / min(seconds(on_all_cores, lambda _: session.run(None, inputs), range(runs)) for _ in range(5))
    )
    print(f"bare int8 product: {peak / 1e9:.0f} GOP/s")
    for name, head in ((baselines.EMBEDDER, "states"), (baselines.READER, "spans")):
        network = load(name, head)
        encodings = [network.encode("the " * (tokens - 2))] * runs
        operations = runs * tokens * network.config["num_hidden_layers"] * 24 * network.config["hidden_size"] ** 2
        rate = operations / min(seconds(on_all_cores, network.run, encodings) for _ in range(3))
        print(f"{name}: {rate / 1e9:.0f} GOP/s, {rate / peak:.0%} of that")


def main(data: Path) -> None:
    for name, index, cases in prepare(data, ["squad", "postgres"]):
        store = WORK / name / "baseline"
        copy_to_chroma(index, store)
        theirs, graph = baselines.asker(baselines.vector_store(str(store))), build_graph(index.as_retriever())
        first, *questions = [case.question for case in cases[:: max(len(cases) // 45, 1)]]
        theirs(first), graph.invoke({"question": first})
        pairs = [(seconds(theirs, question), seconds(graph.invoke, {"question": question})) for question in questions]
        slow, quick = (median(column) for column in zip(*pairs, strict=True))
        print(
            f"warm, {name}: {quick * 1000:.0f} ms against {slow * 1000:.0f}, {slow / quick:.1f} times faster",
            flush=True,
        )

    commands = {
        "selfrag": lambda question: (SELFRAG, "ask", question, "--index", index.path),
        "baseline": lambda question: (sys.executable, "-m", baselines.__name__, "ask", store, question),
        "bare import": lambda _: (sys.executable, "-c", "import langgraph.graph, chromadb, onnxruntime"),
    }
    for name, command in commands.items():
        runs = [process(*command(question)) for question in questions[:COLD_RUNS]]
        print(f"cold, {name}: {median(run.seconds for run in runs):.2f} s, {max(run.peak_mb for run in runs):.0f} MB")
    matrix_rates()
