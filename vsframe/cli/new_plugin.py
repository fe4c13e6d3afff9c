"""`vsframe new-plugin`"""

import re
from importlib.util import find_spec
from pathlib import Path

import click

from vsframe.cli.output import json_option, print_diagnostic, print_json, print_result
from vsframe.errors import BadInput
from vsframe.language.registry import get_registry

ROUTES = ("list", "factor", "operators", "optimizer")
_FILES = {
    "README.md": "README.md.jinja",
    "pyproject.toml": "pyproject.toml.jinja",
    "src/{package}/__init__.py": "language.py.jinja",
    "tests/test_laws.py": "test_laws.py.jinja",
}


@click.command(short_help="Start a package for a new language.")
@click.argument("name")
@click.option(
    "--route",
    type=click.Choice(ROUTES),
    default="operators",
    show_default=True,
    help="How the language is written: a list of hypotheses, a factor for each column, the six"
    " methods, or an optimizer.",
)
@json_option
def new_plugin(name: str, route: str, as_json: bool) -> None:
    """Create the directory vsframe-NAME: an installable package with a small working language
    called NAME, its entry point, its law tests and a README. Nothing is ever overwritten."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise BadInput(
            f"NAME {name!r} is not a valid package name. Start with a letter, and use letters,"
            " digits and hyphens, as in my-language."
        )
    name = re.sub("^vsframe[-_]", "", name)
    directory, package = Path(f"vsframe-{name}"), f"vsframe_{name.lower().replace('-', '_')}"
    if not directory.exists() and (name in get_registry().factories or find_spec(package)):
        raise BadInput(f"A language or plugin named {name} is installed. Choose another name.")
    texts = _render_templates(name, package, route)
    try:
        directory.mkdir()
        for file, text in texts.items():
            (directory / file).parent.mkdir(parents=True, exist_ok=True)
            (directory / file).write_text(text, encoding="utf-8")
    except FileExistsError:
        raise BadInput(f"{directory} already exists. Move it, or choose another name.") from None
    except OSError as error:
        raise BadInput(f"{directory} cannot be created: {error.strerror}.") from None
    files = [(directory / file).as_posix() for file in texts]
    if as_json:
        return print_json({"language": name, "folder": str(directory), "files": files})
    print_result("\n".join(files))
    return print_diagnostic(f"Next: pip install -e ./{directory} && vsframe check {name}")


def _render_templates(name: str, package: str, route: str) -> dict[str, str]:
    import jinja2

    loader = jinja2.PackageLoader("vsframe.cli", "plugin_template")
    templates = jinja2.Environment(loader=loader, keep_trailing_newline=True)
    words = "".join(word.capitalize() for word in re.split("[-_]", name))
    class_name = re.sub(r"^\d+", "", words).removesuffix("Language") + "Language"
    return {
        file.format(package=package): templates.get_template(template).render(
            name=name, package=package, class_name=class_name, route=route
        )
        for file, template in _FILES.items()
    }
