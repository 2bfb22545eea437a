"""The HTTP service: parse a request, call the library, render."""
