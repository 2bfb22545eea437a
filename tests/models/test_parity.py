"""Our int8 graphs against transformers on PyTorch: `make parity`."""

import numpy as np
import pytest

from selfrag.models.embedders import LocalEmbedder
from selfrag.models.onnx.network import load
from selfrag.settings import DEFAULT_EMBEDDER, settings
from tests.conftest import HANDBOOK

pytestmark = pytest.mark.parity

LONG = (HANDBOOK / "leave.md").read_text() + (
    HANDBOOK / "expenses.md"
).read_text()  # far enough for every distance bucket
PAIRS = [
    ("How many days of leave do employees get?", "Lunch is at noon. Employees get 25 days of leave."),
    ("Who pays for the café's naïve décor?", "The landlord pays for the café's décor, up to €1,200."),
    ("When do carried-over days expire?", LONG),
]


def outputs(name, head, model_class, pairs):
    import torch
    import transformers

    model, tokenizer = (
        getattr(transformers, model_class).from_pretrained(name),
        transformers.AutoTokenizer.from_pretrained(name),
    )
    for pair in pairs:
        encoding, inputs = load(name, head).encode(*pair), tokenizer(*pair, return_tensors="pt")
        assert encoding.ids == inputs["input_ids"][0].tolist()
        with torch.no_grad():
            yield load(name, head).run(encoding), model(**inputs)


@pytest.mark.parametrize("name", [DEFAULT_EMBEDDER, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"])
def test_embedder(name):
    from sentence_transformers import SentenceTransformer

    texts = [text for pair in PAIRS for text in pair]
    theirs = SentenceTransformer(name).encode(texts, normalize_embeddings=True)
    assert (LocalEmbedder(name).embed_passages(texts) * theirs).sum(axis=1).min() > 0.99


def test_reranker():
    pairs = [(question, text) for question, _ in PAIRS for _, text in PAIRS]
    for ours, theirs in outputs(settings().reranker, "classes", "AutoModelForSequenceClassification", pairs):
        assert ours == pytest.approx(theirs.logits.numpy(), abs=0.4)


@pytest.mark.parametrize("name", [settings().reader, "deepset/roberta-base-squad2"])
def test_reader(name):
    for ours, theirs in outputs(name, "spans", "AutoModelForQuestionAnswering", PAIRS):
        for mine, logits in zip(ours.T, (theirs.start_logits[0].numpy(), theirs.end_logits[0].numpy()), strict=True):
            assert logits[mine.argmax()] > logits.max() - 0.5 and np.corrcoef(mine, logits)[0, 1] > 0.97


def test_nli():
    pairs = [(text, claim) for _, text in PAIRS for claim in ("Staff get 25 days off.", "The landlord pays nothing.")]
    for ours, theirs in outputs(settings().nli, "classes", "AutoModelForSequenceClassification", pairs):
        assert ours == pytest.approx(theirs.logits.numpy(), abs=0.8)
