"""Word and PowerPoint files from before 2007, which LibreOffice converts where it is installed."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from selfrag import readers
from selfrag.errors import UnreadableFile
from selfrag.readers.misnamed import read_if_misnamed
from selfrag.readers.outline import Outline

MAX_SECONDS = 120
HOW_TO_GET_IT = "install LibreOffice"
_USUAL_PLACES = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")
# LibreOffice fetches a picture that a document links to, even when it is set to block links. So it is left with
# only these ways to open an address, of which none reaches the network.
_PROVIDERS = {
    "file": "File",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.tdoc": "TransientDocuments",
    "vnd.sun.star.zip": "Package",
}
_PROVIDER = """<node oor:name="{scheme}" oor:op="replace">
<prop oor:name="ServiceName"><value>com.sun.star.ucb.{service}ContentProvider</value></prop>
<prop oor:name="URLTemplate"><value>{scheme}</value></prop>
<prop oor:name="Arguments"><value/></prop>
</node>"""
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">
<node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">{providers}</node></node>
</item>
</oor:items>"""


def program() -> str | None:
    return shutil.which("soffice") or shutil.which("soffice", path=os.pathsep.join(_USUAL_PLACES))


def read_doc(path: Path, outline: Outline) -> None:
    if not read_if_misnamed(path, outline, if_zipped=".docx", if_text=".txt"):
        _read_converted(path, outline, "MS Word 97", ".docx")


def read_ppt(path: Path, outline: Outline) -> None:
    if not read_if_misnamed(path, outline, if_zipped=".pptx", if_text=".txt"):
        _read_converted(path, outline, "MS PowerPoint 97", ".pptx")


def _read_converted(path: Path, outline: Outline, old_format: str, extension: str) -> None:
    soffice = program()
    if not soffice:
        raise UnreadableFile(f"in the old Office format; {HOW_TO_GET_IT} to have it read, or save it as {extension}")
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        # With a profile of its own, it leaves the user's settings and open windows alone.
        settings = folder / "profile" / "user" / "registrymodifications.xcu"
        settings.parent.mkdir(parents=True)
        providers = [_PROVIDER.format(scheme=scheme, service=service) for scheme, service in _PROVIDERS.items()]
        settings.write_text(_SETTINGS.format(providers="".join(providers)))
        copy = shutil.copyfile(path, folder / f"document{path.suffix}")  # it writes a lock file beside what it opens
        options = [f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", f"--infilter={old_format}"]
        _run([soffice, *options, "--convert-to", extension.lstrip("."), "--outdir", name, str(copy)])
        converted = copy.with_suffix(extension)
        if not converted.exists():
            raise UnreadableFile(f"encrypted or damaged, so LibreOffice did not open it; save it as {extension}")
        readers.read_as(extension, converted, outline)


def _run(command: list[str]) -> None:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True) as process:
        try:
            process.wait(MAX_SECONDS)
        except subprocess.TimeoutExpired:
            limit = f"over the limit of {MAX_SECONDS} seconds in LibreOffice"
            raise UnreadableFile(f"{limit}; save it in the current Office format") from None
        finally:
            if process.returncode is None:
                _end_with_its_children(process.pid)


def _end_with_its_children(pid: int) -> None:
    """`soffice` only starts the real program."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
