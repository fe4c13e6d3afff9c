"""Saving pictures, and the libraries that draw them."""

import io
import subprocess
import sys

import pytest
from PIL import Image

import vsframe
from vsframe import plot


@pytest.fixture
def space(examples):
    return vsframe.learn(vsframe.read_table(examples / "enjoysport.csv"))


@pytest.mark.parametrize("name", ["a.svg", "a.PNG"])
def test_a_picture_replaces_only_a_picture(space, tmp_path, name):
    path = tmp_path / name
    plot.entropy().save(path)
    first = path.read_bytes()
    plot.hasse(space).save(path)
    assert path.read_bytes() != first
    photo = io.BytesIO()
    Image.new("RGB", (1, 1)).save(photo, "png")
    for content in (b"a,b\n1,2\n", b"<svg>my drawing</svg>", photo.getvalue()):
        path.write_bytes(content)
        with pytest.raises(vsframe.BadInput, match="left as it is"):
            plot.hasse(space).save(path)
        assert path.read_bytes() == content


def test_a_png_is_opaque_so_that_it_reads_on_a_dark_page(space):
    image = Image.open(io.BytesIO(plot.hasse(space).png)).convert("RGBA")
    assert image.getpixel((5, 5)) == (255, 255, 255, 255)


def test_the_same_picture_gives_the_same_bytes(space):
    assert plot.hasse(space).svg == plot.hasse(space).svg
    assert plot.entropy().svg == plot.entropy().svg


def test_bad_arguments_are_refused(space, tmp_path):
    with pytest.raises(vsframe.BadInput, match=r"\.svg or \.png"):
        plot.hasse(space).save(tmp_path / "a.pdf")
    with pytest.raises(vsframe.BadInput, match="no directory"):
        plot.hasse(space).save(tmp_path / "absent" / "a.svg")
    with pytest.raises(vsframe.BadInput, match=r"Make one with vsframe\.trace"):
        plot.sizes(space)
    with pytest.raises(vsframe.BadInput, match="limit must be from 1 to 500"):
        plot.hasse(space, limit=10**6)


@pytest.mark.parametrize("library", ["matplotlib", "pygraphviz"])
def test_a_missing_library_is_named_with_the_remedy(space, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(vsframe.MissingDependency, match=rf"{library}.*pip install.*\[plot\]"):
        plot.hasse(space)


def test_libraries_are_imported_only_to_draw_and_print_nothing(examples):
    script = """
import sys, vsframe, vsframe.cli.learn, vsframe.cli.tree
space = vsframe.learn(vsframe.read_table(sys.argv[1]))
draw = vsframe.plot.hasse
assert not {"matplotlib", "pygraphviz", "jinja2", "PIL"} & set(sys.modules)
assert draw(space).svg and "matplotlib" not in sys.modules
"""
    command = [sys.executable, "-c", script, examples / "enjoysport.csv"]
    process = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert (process.returncode, process.stderr) == (0, "")
