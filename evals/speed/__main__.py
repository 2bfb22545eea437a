import sys
from importlib import import_module
from pathlib import Path

NAMES = ("chat", "local", "search", "ingest", "pdf", "load")

for name in sys.argv[2:] or NAMES:
    print(f"\n## {name}", flush=True)
    import_module(f"evals.speed.{name}").main(Path(sys.argv[1]))
