from tests.models.protocols import server, shared_server  # noqa: F401
