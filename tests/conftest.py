import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from selfrag import Index

ROOT = Path(__file__).parent.parent
HANDBOOK = ROOT / "examples" / "handbook"

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

for name in list(os.environ):
    if name.startswith(("SELFRAG_", "OPENAI_")) and not name.startswith(("SELFRAG_CACHE", "SELFRAG_TEST")):
        del os.environ[name]
os.environ |= {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "1",
    "LANGSMITH_TRACING": "false",
    "ANONYMIZED_TELEMETRY": "False",
}


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """No test sees the checkout's .env or index."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def handbook(tmp_path_factory):
    index = Index(tmp_path_factory.mktemp("handbook") / "index")
    index.sync(HANDBOOK)
    return index


@pytest.fixture
def docs(tmp_path):
    return Path(shutil.copytree(HANDBOOK, tmp_path / "docs"))
