import os

import pytest

from vsframe.errors import BadInput
from vsframe.io.files import read_document, read_saved_kind, write_atomically, write_document


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    write_atomically(path := tmp_path / "out.txt", "old")

    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(BadInput, match="No space left"):
        write_atomically(path, "new")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_link_and_the_permissions_are_kept(tmp_path):
    (path := tmp_path / "real").write_text("old")
    path.chmod(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_text(), path.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )


def test_a_document_replaces_only_its_own_kind(tmp_path):
    (table := tmp_path / "table.csv").write_text("a,b\n")
    write_document(tree := tmp_path / "tree.json", "vsframe-tree", {"root": "a"})
    for path in (table, tree):
        before = path.read_bytes()
        with pytest.raises(BadInput, match="not a saved space"):
            write_document(path, "vsframe-space", {})
        assert path.read_bytes() == before
    write_document(tree, "vsframe-tree", {"root": "b"})
    assert read_document(tree, "vsframe-tree")["root"] == "b"
    assert list(map(read_saved_kind, (table, tree, tmp_path / "absent"))) == [
        None,
        "vsframe-tree",
        None,
    ]


def test_documents_that_cannot_be_read(tmp_path):
    write_document(path := tmp_path / "saved.json", "vsframe-tree", {}, version=3)
    with pytest.raises(BadInput, match=r"version 3.*Upgrade"):
        read_document(path, "vsframe-tree")
    with pytest.raises(BadInput, match="but a saved tree"):
        read_document(path, "vsframe-space")
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(BadInput, match="damaged"):
        read_document(path, "vsframe-tree")
