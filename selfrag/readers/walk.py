"""Finds the files under a folder, less those that are hidden, ignored or made by tools."""

import os
import re
import stat
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pathspec import GitIgnoreSpec

from selfrag.errors import InputError, UnreadableFile
from selfrag.readers import archives
from selfrag.readers.limits import too_large

_SECRETS = re.compile(
    r""".*\.(?:env|pem|key|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|ovpn|secrets?)|\.env\..*
    |id_(?:rsa|dsa|ecdsa|ed25519).*|\.?(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)|kubeconfig
    |(?:.*[-_.])?(?:secrets?|credentials?|service[-_]account)(?:(?:[-_.].*)?\.(?:json|ya?ml|toml|ini|cfg|conf|properties|xml))?""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_HIDDEN_PREFIXES = (".", "~$")  # Office keeps a lock file, ~$name, beside each open document
_TOOL_NAMES = {"__macosx", "__pycache__", "node_modules", "desktop.ini", "thumbs.db", "$recycle.bin", "lost+found"}
_TOOL_FOLDER_MARKS = {"conda-meta", "index.sqlite3", "pyvenv.cfg"}
_MAX_PACKED_GITIGNORE = 100_000  # bytes


class _Rules:
    def __init__(self, lines: Sequence[str]) -> None:
        self.files = GitIgnoreSpec.from_lines(lines)
        # pathspec takes "folder/" for the folder's contents, so folders are matched by name, as files are.
        self.folders = GitIgnoreSpec.from_lines(line.rstrip().rstrip("/") for line in lines)


_Ignores = tuple[tuple[Path, _Rules], ...]  # each .gitignore with its folder, outermost first


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)  # folders and links, with the cause
    excluded: set[Path] = field(default_factory=set)  # files and folders
    archives: set[Path] = field(default_factory=set)  # that were listed as folders
    links_out: dict[Path, Path] = field(default_factory=dict)  # each with its target, which is not read

    def leave_out(self, is_unwanted: Callable[[Path], bool]) -> None:
        """Exclude more files. A link goes with its target."""
        self.excluded.update(path for path in self.files if is_unwanted(path) or is_unwanted(path.resolve()))
        self.files = [path for path in self.files if path not in self.excluded]
        self.unreadable = {path: cause for path, cause in self.unreadable.items() if not is_unwanted(path)}
        self.links_out = {path: target for path, target in self.links_out.items() if not is_unwanted(path)}


def is_secret(name: str) -> bool:
    return bool(_SECRETS.fullmatch(name))


def matching(pattern: str, root: Path, files: Sequence[Path]) -> list[Path]:
    rule = _globs([pattern]).files
    return [path for path in files if path == root or rule.match_file(path.relative_to(root))]


def is_left_out(root: Path, include: Sequence[str], exclude: Sequence[str]) -> Callable[[Path], bool]:
    """A test of whether a walk of `root` with these patterns would pass over a path, or a folder above it."""
    wanted, unwanted = _globs(include).files, ((root, _globs(exclude)),)

    def test(path: Path) -> bool:
        if root not in path.parents:
            return False
        if include and not wanted.match_file(path.relative_to(root)):
            return True
        folders = [folder for folder in path.parents if root in folder.parents]
        return _is_ignored(path, path.is_dir(), unwanted) or any(_is_ignored(each, True, unwanted) for each in folders)

    return test


def walk(
    root: Path,
    *,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    skip: Path | None = None,
    opens_archives: bool = True,
) -> Listing:
    """List the regular files under a resolved `root`. `include` and `exclude` are globs, as in a .gitignore."""
    walker = _Walker(root, _globs(include).files, _globs(exclude), skip.resolve() if skip else None)
    walker.opens_archives = opens_archives
    try:
        walker.visit(root, _parent_ignores(root))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}, which says what to leave out; allow reading it.") from error
    # Links come last, so that a file reachable two ways is listed under its real path.
    while waiting := walker.folders or walker.links:
        walker.visit(*waiting.popleft())
    walker.listing.files.sort()
    return walker.listing


def list_archive(path: Path, contents: archives.Contents) -> Listing:
    """The files of an open archive, by the rules for a folder."""
    walker = _Walker(path, _globs([]).files, _globs([]), None)
    walker.add_contents(path, contents, ())
    return walker.listing


class _Walker:
    def __init__(self, root: Path, include: GitIgnoreSpec, exclude: _Rules, skip: Path | None) -> None:
        self.root, self.include, self.exclude, self.skip = root, include, exclude, skip
        self.opens_archives = True
        self.listing = Listing()
        self.seen: set[Path] = set()
        self.ignored: set[Path] = set()  # by a pattern or a .gitignore
        self.folders: deque[tuple[Path, _Ignores]] = deque()
        self.links: deque[tuple[Path, _Ignores]] = deque()

    def visit(self, path: Path, ignores: _Ignores) -> None:
        try:
            mode, real = path.stat().st_mode, path.resolve()
            if real in self.seen or (self.skip and path != self.root and real.is_relative_to(self.skip)):
                return
            if not real.is_relative_to(self.root):
                self.listing.links_out[path] = real
            elif real != path and not self.ignored.isdisjoint([real, *real.parents]):
                return  # a link is no way round a pattern
            elif stat.S_ISDIR(mode):
                self.seen.add(real)
                self.enter(path, ignores)
            elif stat.S_ISREG(mode) and self.opens_archives and archives.is_archive(path):
                self.seen.add(real)
                self.enter_archive(path, ignores)
            elif stat.S_ISREG(mode) and self.wants(path, real):
                self.seen.add(real)
                self.listing.files.append(path)
        except OSError as error:
            self.listing.unreadable[path] = _cause(path, error)

    def enter(self, folder: Path, ignores: _Ignores) -> None:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
        if folder != self.root and any(entry.name in _TOOL_FOLDER_MARKS for entry in entries):
            return
        ignores += _gitignore(folder)
        for entry in entries:
            path, is_folder = folder / entry.name, _is_folder(entry)
            if self.passes_over(path, is_folder, ignores):
                continue
            if entry.is_symlink():
                self.links.append((path, ignores))
            elif is_folder:
                self.folders.append((path, ignores))
            else:
                self.visit(path, ignores)

    def passes_over(self, path: Path, is_folder: bool, ignores: _Ignores) -> bool:
        if path.name.startswith(_HIDDEN_PREFIXES) or path.name.lower() in _TOOL_NAMES:
            return True
        if _is_ignored(path, is_folder, ((self.root, self.exclude),)):
            self.listing.excluded.add(path)
        elif not _is_ignored(path, is_folder, ignores):
            return False
        self.ignored.add(path)
        return True

    def enter_archive(self, path: Path, ignores: _Ignores) -> None:
        self.listing.archives.add(path)
        try:
            with archives.opened(path) as contents:
                self.add_contents(path, contents, ignores)
        except UnreadableFile as error:
            self.listing.unreadable[path] = str(error)

    def add_contents(self, archive: Path, contents: archives.Contents, ignores: _Ignores) -> None:
        children: dict[Path, set[Path]] = defaultdict(set)  # of each folder in it
        for path in [*contents.files, *contents.unreadable]:
            while path != archive and path not in children[path.parent]:
                children[path.parent].add(path)
                path = path.parent
        waiting = [(archive, ignores)]
        while waiting:
            folder, ignores = waiting.pop()
            if folder != archive and any(child.name in _TOOL_FOLDER_MARKS for child in children[folder]):
                continue
            ignores += _packed_gitignore(folder, contents)
            for path in sorted(children[folder]):
                if self.passes_over(path, path in children, ignores):
                    continue
                if path in children:
                    waiting.append((path, ignores))
                elif path in contents.unreadable:
                    self.listing.unreadable[path] = contents.unreadable[path]
                elif self.wants(path, path):
                    self.listing.files.append(path)

    def wants(self, path: Path, real: Path) -> bool:
        if is_secret(path.name) or is_secret(real.name):
            return False
        return path == self.root or not self.include or self.include.match_file(path.relative_to(self.root))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # a bad link is reported when it is visited
        return entry.is_dir()
    return False


def _cause(path: Path, error: OSError) -> str:
    if Path(error.filename or "").name == ".gitignore" and os.access(path, os.X_OK):
        return "its .gitignore cannot be read, so nothing in it was; allow reading that file"
    if isinstance(error, PermissionError):
        return "permission denied; allow reading it"
    with suppress(OSError):
        return f"broken link to {path.readlink()}; mend or remove it"
    return f"{(error.strerror or 'cannot be listed').lower()}; check that it is still there"


def _globs(patterns: Sequence[str]) -> _Rules:
    try:
        return _Rules([re.sub(r"^\./", "/", pattern) for pattern in patterns])
    except (ValueError, re.error) as error:
        raise InputError(f"Not a valid glob ({error}); write it as in a .gitignore, such as 'docs/**/*.md'.") from error


def _gitignore(folder: Path) -> _Ignores:
    """Raises OSError if it cannot be read: to go on would let in what it keeps out."""
    return _rules_in(folder / ".gitignore", folder)


def _packed_gitignore(folder: Path, contents: archives.Contents) -> _Ignores:
    member = contents.files.get(folder / ".gitignore")
    if not member:
        return ()
    if member.entry.file_size > _MAX_PACKED_GITIGNORE:
        raise too_large(f"{_MAX_PACKED_GITIGNORE:,} bytes for a .gitignore in an archive")
    with member.unpacked(".gitignore") as copy:
        return _rules_in(copy, folder)


def _rules_in(path: Path, folder: Path) -> _Ignores:
    lines = []
    if path.is_file():
        for line in path.read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines():
            with suppress(ValueError, re.error):  # git passes over a bad line too
                _Rules([line])
                lines.append(line)
    return ((folder, _Rules(lines)),) if lines else ()


def _parent_ignores(root: Path) -> _Ignores:
    """The rules from above the root, within its repository. None hold if they ignore the root, which the user named."""
    folders = [root, *root.parents]
    top = next((depth for depth, folder in enumerate(folders) if os.path.lexists(folder / ".git")), 0)
    ignores: _Ignores = ()
    for depth in range(top, 0, -1):
        ignores += _gitignore(folders[depth])
        if _is_ignored(folders[depth - 1], True, ignores):
            return ()
    return () if _is_ignored(root / "any file", False, ignores) else ignores  # as "root/*" does


def _is_ignored(path: Path, is_folder: bool, ignores: _Ignores) -> bool:
    for folder, rules in reversed(ignores):
        verdict = (rules.folders if is_folder else rules.files).check_file(path.relative_to(folder)).include
        if verdict is not None:
            return verdict
    return False
