"""Run llama.cpp's server on loopback, from its Python bindings, for a machine that has no `llama-server`.

python -m training.serve MODEL.gguf --port 8080
"""

import argparse
import threading

import xllamacpp

SLOTS, TOKENS_A_SLOT = 5, 1024  # a slot for each passage of a round


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()

    options = xllamacpp.CommonParams()
    options.model.path = given.model
    options.hostnames, options.port = ["127.0.0.1"], given.port
    options.n_parallel, options.n_ctx = SLOTS, SLOTS * TOKENS_A_SLOT
    options.cpuparams.n_threads = options.cpuparams_batch.n_threads = given.threads
    options.special = True  # or it would hide the tokens of the paper's own models
    _server = xllamacpp.Server(options)  # it serves for as long as it is held
    threading.Event().wait()


if __name__ == "__main__":
    main()
