"""A model's files as its makers published them: in a folder, or on the Hugging Face hub."""

import json
from pathlib import Path
from typing import Any

from selfrag.errors import InputError, OutageError, one_line


class Source:
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(name) if Path(name).is_dir() else None
        self._hub_files: list[str] | None = None  # asked for once, when a file is first not in the hub's cache

    def find(self, file: str) -> Path | None:
        """Where a file is on the disk, after fetching it if need be. None if the model has no such file."""
        if self._folder:
            path = self._folder / file
            return path if path.is_file() else None
        try:
            return self._fetch(file)
        except Exception as error:
            raise OutageError(
                f"Cannot fetch the model {self.name} ({one_line(error, 120)}); "
                "check its name and your connection to huggingface.co, or name a folder that holds it."
            ) from None

    def need(self, file: str) -> Path:
        path = self.find(file)
        if path is None:
            raise InputError(
                f"The model {self.name} has no {file}; name a full Hugging Face model, and be online once."
            )
        return path

    def json(self, file: str) -> dict[str, Any]:
        """The settings in a file that a model may lack; then there are none."""
        path = self.find(file)
        return json.loads(path.read_bytes()) if path else {}

    def _fetch(self, file: str) -> Path | None:
        """A file from the hub's cache, or else downloaded, if the model has it and we are not offline."""
        import huggingface_hub as hub

        cached = hub.try_to_load_from_cache(self.name, file)
        if isinstance(cached, str):
            return Path(cached)
        if self._hub_files is None:
            self._hub_files = [] if hub.constants.HF_HUB_OFFLINE else hub.list_repo_files(self.name)
        if file not in self._hub_files:
            return None
        return Path(hub.hf_hub_download(self.name, file))
