"""A model's files as its makers published them: in a folder, or on the Hugging Face hub."""

import hashlib
import json
from pathlib import Path
from typing import Any

from selfrag.errors import InputError, OutageError, SelfRagError, one_line
from selfrag.models.onnx.pins import PINS, Pin


class Source:
    def __init__(self, name: str) -> None:
        self.name = name
        self._folder = Path(name) if Path(name).is_dir() else None
        self._pin = pin_of(name)
        self._hub_files: list[str] | None = None  # asked for once, when a file is first not in the hub's cache

    def find(self, file: str) -> Path | None:
        """Where a file is on the disk, after fetching it if need be. None if the model has no such file."""
        if self._folder:
            path = self._folder / file
            return path if path.is_file() else None
        try:
            return self._fetch_pinned(file, self._pin) if self._pin else self._fetch(file)
        except SelfRagError:
            raise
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
        if self._pin:
            return self._pin.settings.get(file, {})
        path = self.find(file)
        if path:
            return dict(json.loads(path.read_bytes()))
        if not self._folder and _cannot_tell_offline(self.name, file):  # to guess would change the vectors in silence
            raise OutageError(
                f"Offline, selfrag cannot tell whether the model {self.name} has a {file}; "
                "be online once, or name a folder that holds the whole model."
            )
        return {}

    def _fetch_pinned(self, file: str, pin: Pin) -> Path | None:
        import huggingface_hub as hub

        if file not in pin.hashes:
            return None
        try:
            path = Path(hub.hf_hub_download(self.name, file, revision=pin.revision))
        except Exception:  # a mirror may have only the main branch, and each refuses in its own way
            path = Path(hub.hf_hub_download(self.name, file))
        with path.open("rb") as opened:
            digest = hashlib.file_digest(opened, "sha256").hexdigest()
        if digest != pin.hashes[file]:
            raise OutageError(
                f"The {file} of {self.name} is not that of revision {pin.revision[:7]}, to which selfrag is fitted; "
                f"delete {path.resolve()} if it is damaged, use a mirror with that revision, or name a folder."
            )
        return path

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


def pin_of(name: str) -> Pin | None:
    """A folder is taken as it is, even if it has the name of a default model."""
    return None if Path(name).is_dir() else PINS.get(name)


def _cannot_tell_offline(name: str, file: str) -> bool:
    """Whether the hub is not to be asked, and its cache has neither the file nor a record that there is none."""
    import huggingface_hub as hub

    return bool(hub.constants.HF_HUB_OFFLINE) and hub.try_to_load_from_cache(name, file) is None
