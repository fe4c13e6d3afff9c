import pytest

from vsframe.errors import BadInput
from vsframe.io import locking
from vsframe.io.locking import ChangeGuard, FileChanged


@pytest.mark.parametrize("exists", [True, False])
def test_the_second_of_two_writers_is_refused(tmp_path, exists):
    path = tmp_path / "space.json"
    if exists:
        path.write_text("start")
    first, second = ChangeGuard(path), ChangeGuard(path)
    for content in ("one answer", "two answers"):
        with first.lock_unchanged():
            path.write_text(content)
    with pytest.raises(FileChanged, match="changed by another process"), second.lock_unchanged():
        path.write_text("lost update")
    assert (path.read_text(), list(tmp_path.iterdir())) == ("two answers", [path])


def test_the_lock_excludes_a_writer_that_uses_a_link(tmp_path, monkeypatch):
    monkeypatch.setattr(locking, "LOCK_TIMEOUT_SECONDS", 0)
    (link := tmp_path / "link.json").symlink_to(path := tmp_path / "space.json")
    with ChangeGuard(path).lock_unchanged(), pytest.raises(BadInput, match="is locked"):
        ChangeGuard(link).lock_unchanged().__enter__()


def test_locking_creates_no_directory(tmp_path):
    with pytest.raises(BadInput, match="directory does not exist"):
        ChangeGuard(tmp_path / "absent" / "space.json").lock_unchanged().__enter__()
    assert not list(tmp_path.iterdir())
