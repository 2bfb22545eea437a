"""The five roles by a model that writes the Self-RAG paper's reflection tokens."""
