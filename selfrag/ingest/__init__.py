"""Paths in, passages out."""
