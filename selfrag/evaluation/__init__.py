"""Run a person's own questions through the loop, beside plain RAG, and report what went right and wrong."""
