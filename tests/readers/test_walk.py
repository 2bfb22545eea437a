import os

import pytest

from selfrag.errors import InputError
from selfrag.readers.walk import walk


def make(root, *names, text="x"):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def names(root, **options):
    return [path.relative_to(root).as_posix() for path in walk(root, **options).files]


def test_lists_regular_files_of_any_type_in_order(tmp_path):
    make(tmp_path, "b.md", "a/z.bin", "a/[odd] #1 é.TXT")
    os.mkfifo(tmp_path / "pipe.txt")
    assert names(tmp_path) == ["a/[odd] #1 é.TXT", "a/z.bin", "b.md"]
    assert walk(tmp_path / "b.md").files == [tmp_path / "b.md"]
    assert walk(tmp_path / "pipe.txt").files == []


def test_leaves_out_hidden_files_and_what_tools_made(tmp_path):
    make(tmp_path, "keep.md", ".hidden.md", ".git/a.md", "~$lock.docx", "node_modules/a.md", "x/__pycache__/a.pyc")
    make(tmp_path, "py/pyvenv.cfg", "py/a.md", "conda/conda-meta/a", "conda/a.md", "other/index.sqlite3", "other/a.md")
    make(tmp_path, "store/a.md")
    (tmp_path / "link").symlink_to(tmp_path / "store/a.md")
    assert names(tmp_path, skip=tmp_path / "store") == ["keep.md"]


def test_a_hidden_root_is_read(tmp_path):
    make(tmp_path, ".notes/a.md")
    assert names(tmp_path / ".notes") == ["a.md"]


@pytest.mark.parametrize("name", [".env", "prod.env", ".env.local", "PROD.ENV"])
def test_secrets_are_never_listed(tmp_path, name):
    make(tmp_path, name)
    (tmp_path / "notes.txt").symlink_to(tmp_path / name)
    assert walk(tmp_path).files == walk(tmp_path / name).files == []


def test_gitignore_nests_and_negates(tmp_path):
    make(tmp_path, "a.log", "keep.log", "top.md", "build/a.md", "sub/top.md", "sub/b.log", "sub/c.txt", "c.txt")
    make(tmp_path, ".gitignore", text="\ufeff*.log\r\n!keep.log\r\nbad\\\r\n/top.md\r\nbuild/\r\n!build/a.md\r\n")
    make(tmp_path, "sub/.gitignore", text="!b.log\n*.txt\n")
    assert names(tmp_path) == ["c.txt", "keep.log", "sub/b.log", "sub/top.md"]


def test_gitignore_that_allows_only_some_files(tmp_path):
    make(tmp_path, "a.md", "a.txt", "sub/deep/b.md", "sub/b.txt")
    make(tmp_path, ".gitignore", text="*\n!*/\n!*.md\n")
    assert names(tmp_path) == ["a.md", "sub/deep/b.md"]


def test_parent_gitignores_hold_up_to_the_top_of_the_repository(tmp_path):
    make(tmp_path, "repo/.git/HEAD", "repo/docs/a.md", "repo/docs/a.log", "repo/data/b.md", "loose/c.md")
    make(tmp_path, ".gitignore", text="*.md")
    make(tmp_path, "repo/.gitignore", text="*.log\ndata/\n")
    assert names(tmp_path / "repo/docs") == ["a.md"]
    assert names(tmp_path / "loose") == ["c.md"]


@pytest.mark.parametrize("rule", ["data/", "data/*", "data/**", "*"])
def test_a_named_root_is_read_though_a_parent_ignores_it(tmp_path, rule):
    make(tmp_path, ".git/HEAD", "data/a.md")
    make(tmp_path, ".gitignore", text=rule)
    assert names(tmp_path / "data") == ["a.md"]
    assert walk(tmp_path / "data/a.md").files == [tmp_path / "data/a.md"]


def test_links_stay_inside_the_folder_and_loops_end(tmp_path):
    root = tmp_path / "root"
    make(tmp_path, "root/z/real.md", "outside/far.md", "sibling.md")
    for link, target in {"a": "z", "b.md": "z/real.md", "z/loop": "..", "up": "..", "out": "../outside"}.items():
        (root / link).symlink_to(target)
    assert names(root) == ["z/real.md"]
    assert walk(root).links_out == {root / "up": tmp_path, root / "out": tmp_path / "outside"}


def test_a_link_reaches_a_hidden_file_but_not_one_that_a_pattern_leaves_out(tmp_path):
    make(tmp_path, "..data/a.md", "private/b.md", "build/c.md")
    make(tmp_path, ".gitignore", text="build/")
    for target in ("..data/a.md", "private/b.md", "build/c.md"):
        (tmp_path / target[-4:]).symlink_to(target)
    assert names(tmp_path, exclude=["private/"]) == ["a.md"]


def test_broken_links_are_reported(tmp_path):
    (tmp_path / "gone.md").symlink_to("missing.md")
    (tmp_path / "self").symlink_to("self")
    assert walk(tmp_path).unreadable == {
        tmp_path / "gone.md": "broken link to missing.md; mend or remove it",
        tmp_path / "self": "broken link to self; mend or remove it",
    }


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path, monkeypatch):
    make(tmp_path, "a.md", "locked/b.md")
    scandir = os.scandir

    def guarded(path):
        if path == tmp_path / "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", guarded)
    listing = walk(tmp_path)
    assert listing.files == [tmp_path / "a.md"]
    assert listing.unreadable == {tmp_path / "locked": "permission denied; allow reading it"}


def test_include_and_exclude(tmp_path):
    make(tmp_path, "a.md", "a.txt", "docs/b.md", "docs/old/c.md")
    assert names(tmp_path, include=["*.md"], exclude=["old/"]) == ["a.md", "docs/b.md"]
    assert names(tmp_path, include=["./docs"]) == ["docs/b.md", "docs/old/c.md"]
    assert names(tmp_path, exclude=["*.md", "!b.md"]) == ["a.txt", "docs/b.md"]
    with pytest.raises(InputError, match="glob"):
        walk(tmp_path, include=["bad\\"])
