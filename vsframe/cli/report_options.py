"""--html and --picture. The renderers are imported only if one of them is given."""

from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from attrs import frozen

from vsframe.cli.options import check_output_name
from vsframe.cli.output import print_diagnostic
from vsframe.errors import BadInput
from vsframe.runtime.progress import track_task

if TYPE_CHECKING:
    from vsframe.render.figures.picture import Picture
    from vsframe.render.html.blocks import Block

Command = Callable[..., None]


@frozen
class ReportOptions:
    """The files that a command was asked to write beside its result. False if there are none."""

    html: str | None = None
    picture: str | None = None

    def __bool__(self) -> bool:
        return self.html is not None or self.picture is not None

    def check_paths(self) -> None:
        """Refuse an unusable path or a missing library before any long work."""
        from vsframe.render.figures.picture import get_picture_format, require_libraries
        from vsframe.render.html.page import check_page_path

        require_libraries()
        if self.html is not None:
            check_page_path(self.html)
        if self.picture is not None:
            get_picture_format(self.picture)
        if self.html and self.picture and Path(self.html).resolve() == Path(self.picture).resolve():
            raise BadInput(f"--html and --picture both name {self.html}. Give each its own file.")

    def write_files(
        self, title: str, blocks: Iterable["Block"], draw: Callable[[], "Picture"]
    ) -> None:
        from vsframe.render.html.page import save_page

        with track_task("Drawing"):
            if self.html:
                save_page(self.html, title, list(blocks))
                print_diagnostic(f"Wrote the report {self.html}.")
            if self.picture:
                draw().save(self.picture)
                print_diagnostic(f"Wrote the picture {self.picture}.")


def format_title(words: str, table: str) -> str:
    return f"{words} {Path(table).name}"


def report_options(command: Command) -> Command:
    """Add --html and --picture. The command gets them, already checked, as `reports`."""

    @click.option(
        "--html",
        metavar="FILE",
        callback=check_output_name,
        help="Write a report: one page that works offline.",
    )
    @click.option(
        "--picture",
        metavar="FILE.svg|png",
        callback=check_output_name,
        help="Write a picture of the result.",
    )
    @wraps(command)
    def run_command(html: str | None, picture: str | None, **arguments: Any) -> None:
        if reports := ReportOptions(html, picture):
            reports.check_paths()
        command(reports=reports, **arguments)

    return run_command
