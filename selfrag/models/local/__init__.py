"""The roles, filled by small English models on ONNX Runtime: no key and no server."""
