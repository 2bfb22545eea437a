"""The exact versions of the default models. The local roles' thresholds are fitted to these, and to no later ones."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Pin:
    revision: str
    hashes: dict[str, str]  # the SHA-256 of each file that is fetched
    fingerprint: str  # by which to know a conversion from before revisions were recorded
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # what we need of its optional JSON files


PINS = {
    "sentence-transformers/all-MiniLM-L6-v2": Pin(
        revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        hashes={
            "config.json": "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
            "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            "tokenizer.json": "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
        },
        fingerprint="036ba281c811c316",
        settings={"sentence_bert_config.json": {"max_seq_length": 256}},
    ),
    "cross-encoder/ms-marco-MiniLM-L6-v2": Pin(
        revision="233902d25c440f23af6f7d6e94d2946bac0bee0a",
        hashes={
            "config.json": "380e02c93f431831be65d99a4e7e5f67c133985bf2e77d9d4eba46847190bacc",
            "model.safetensors": "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
            "tokenizer.json": "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66",
        },
        fingerprint="507e1af87cfb0913",
    ),
    "deepset/tinyroberta-squad2": Pin(
        revision="12b287c9df677e28b07f0a023850dba68c997dbf",
        hashes={
            "config.json": "7ce4cd7a367750fda5a31ac623632463a07f853fc65b1079c27ff4e8bb52ad67",
            "model.safetensors": "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
            "tokenizer.json": "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd",
        },
        fingerprint="b1b4bcf6451e008d",
    ),
    "cross-encoder/nli-deberta-v3-small": Pin(
        revision="fa2804872c3b4bd748f38c0185cc85775361e735",
        hashes={
            "config.json": "885d0dceae8fa5c136da9209121ec9eb11160488e840de3bc1f29353674e5712",
            "model.safetensors": "ebc79588dd73ccfb6a3f6078519cfbf512c5305384c5ea1845bc71cd32216e86",
            "tokenizer.json": "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964",
        },
        fingerprint="76d450344cbabdcf",
    ),
}
