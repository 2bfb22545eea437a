"""The graph that `selfrag studio` serves, over the index and models of the settings."""

from selfrag.api import build_graph

graph = build_graph()
