"""Fetch, convert and run a model. Nothing here knows of questions."""
