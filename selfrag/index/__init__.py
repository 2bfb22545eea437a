"""SQLite holds the truth; Chroma is a vector index that can be rebuilt from it."""
