"""A picture, and the files that it is saved in."""

import io
import os
import re
from collections.abc import Callable
from functools import cached_property
from html import escape
from importlib.util import find_spec
from pathlib import Path

from attrs import frozen

from vsframe.errors import BadInput, MissingDependency
from vsframe.io.files import FilePath, write_atomically

GENERATOR_MARK = "Made by vsframe"
"""Near the start of every picture and report, so that no other file is ever replaced by one."""

_NAMES_AND_COMMENTS = re.compile(r'(?<=<g) id="[^"]*"|<!--.*?-->|<title>.*?</title>', re.DOTALL)


def require_libraries() -> None:
    for library in ("matplotlib", "pygraphviz"):
        if not find_spec(library):
            raise MissingDependency.of(library, "plot")


def check_output_path(path: FilePath, kind: str, signature: bytes) -> None:
    """Refuse a `path` that is unusable, or whose file lacks `signature` or the generator mark."""
    if os.path.isdir(path := Path(path)):
        raise BadInput(f"{path} is a directory. Name a file for the {kind}.")
    if not os.path.isdir(path.parent):
        raise BadInput(f"There is no directory {path.parent}. Make it, or choose another path.")
    if os.path.isfile(path) and os.path.getsize(path):
        try:
            with open(path, "rb") as file:
                head = file.read(1024)
        except OSError:
            head = b""
        if not head.startswith(signature) or GENERATOR_MARK.encode() not in head:
            raise BadInput(
                f"{path} exists and is not a {kind} made by vsframe, so it is left as it is."
                " Choose another name, or delete it first."
            )


def get_picture_format(path: FilePath) -> str:
    """Return the format that the suffix of `path` names, after checking that it can be written."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".svg", ".png"):
        raise BadInput(f"A picture cannot be saved as {path}. End the name in .svg or .png.")
    check_output_path(path, "picture", b"<svg" if suffix == ".svg" else b"\x89PNG")
    return suffix[1:]


@frozen(eq=False, repr=False)
class Picture:
    """A picture that shows itself in a notebook. `description` says what it shows."""

    description: str
    _draw: Callable[[str], bytes]

    @cached_property
    def svg(self) -> str:
        """One `<svg>` element, which is valid as a file and inside a page."""
        drawn = self._draw("svg").decode()
        # Group names would clash between the pictures of one page.
        bare = _NAMES_AND_COMMENTS.sub("", drawn[drawn.index("<svg") :])
        tag, _, body = bare.partition(">")
        description = f"<desc>{escape(self.description)}</desc>"
        return f'{tag} role="img"><!-- {GENERATOR_MARK} -->{description}{body}'

    @cached_property
    def png(self) -> bytes:
        from PIL import Image, PngImagePlugin

        info, marked = PngImagePlugin.PngInfo(), io.BytesIO()
        info.add_text("Software", GENERATOR_MARK)
        Image.open(io.BytesIO(self._draw("png"))).save(marked, "png", pnginfo=info)
        return marked.getvalue()

    def save(self, path: FilePath) -> None:
        """Write SVG or PNG, by the suffix of `path`. Only a picture made by vsframe is replaced."""
        write_atomically(path, self.svg if get_picture_format(path) == "svg" else self.png)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: {self.description}>"
