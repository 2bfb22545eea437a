"""The graph that `selfrag studio` serves. The command passes its flags as settings, and the rest in one variable."""

import json
import os

from selfrag.api import build_graph
from selfrag.index import Index

_setup = json.loads(os.environ.get("SELFRAG_STUDIO", "{}"))
_retriever = Index(_setup.get("index")).as_retriever()
for _limit in _setup.get("limits", []):
    _retriever = _retriever.narrowed(_limit)

graph = build_graph(_retriever, show_drafts=True)
