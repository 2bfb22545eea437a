from docutils import nodes
from docutils.core import publish_doctree

from selfrag.readers import read

TEXT = ".. note:: Drain it.\n\n.. versionadded:: 2.1\n\n.. only:: html\n"


def test_reading_leaves_docutils_directives_as_the_app_had_them(tmp_path):
    (tmp_path / "a.rst").write_text(TEXT)
    assert [block.text for block in read(tmp_path / "a.rst").blocks()] == ["Note: Drain it.", "New in version 2.1"]
    document = publish_doctree(TEXT, settings_overrides={"warning_stream": False})
    assert isinstance(document[0], nodes.note)
    assert 'Unknown directive type "only"' in document.astext()


def test_a_footnote_is_read_where_it_is_cited(tmp_path):
    (tmp_path / "a.rst").write_text("It is 7. [#]_ Next.\n\n.. [#] In May.\n")
    assert [block.text for block in read(tmp_path / "a.rst").blocks()] == ["It is 7 [In May]. Next."]
