"""Finding a language's factory by installed name or as FILE.py:Class, and reporting its errors."""

import inspect
import sys
import traceback
import warnings
import zlib
from pathlib import Path
from types import ModuleType

from vsframe.errors import PluginError, did_you_mean, some_of
from vsframe.language.factor import Factor
from vsframe.language.hooks import Factory
from vsframe.language.registry import get_registry


class PluginWarning(UserWarning):
    """An installed plugin is at fault. The others still work."""


def is_file_reference(name: str) -> bool:
    return name.endswith(".py") or ".py:" in name


def get_installed_factory(name: str) -> Factory:
    """Return the factory of the installed language `name`. This never imports a named module."""
    registry = get_registry()
    for problem in registry.problems:
        warnings.warn(problem, PluginWarning, stacklevel=2)
    if name not in registry.factories:
        raise PluginError(
            f"No language named {name!r} is installed.{did_you_mean(name, registry.factories)}"
            f" Use one of {some_of(registry.factories, 30)}, or give FILE.py:Class."
        )
    return registry.factories[name]


def split_file_reference(reference: str) -> tuple[str, str]:
    file, _, name = (reference + ":" if reference.endswith(".py") else reference).rpartition(":")
    return file, name


def load_file_factory(reference: str) -> Factory:
    """Run the file of `reference`, which is FILE.py:Class, and return the class."""
    file, name = split_file_reference(reference)
    path = Path(file).resolve()
    if not path.is_file():
        raise PluginError(f"There is no file {file}. Give the language as FILE.py:Class.")
    # The name is the same in every process, so that pickled hypotheses find their classes.
    source = path.read_bytes()
    module_name = f"vsframe_file_{zlib.crc32(bytes(path)):x}_{zlib.crc32(source):x}"
    if module_name not in sys.modules:  # loaded once, so that two spaces share the class
        try:
            _run_module(module_name, path, source)
        except Exception as error:
            del sys.modules[module_name]
            raise PluginError(f"{file} failed to load: {format_exception(error)}") from error
    members = vars(sys.modules[module_name])
    if not callable(members.get(name)):
        classes = [
            n for n, c in members.items() if inspect.isclass(c) and c.__module__ == module_name
        ]
        raise PluginError(
            f"Name a class after {file} and a colon. It has {some_of(classes) or 'none'}."
        )
    factory: Factory = members[name]
    return factory


def _run_module(module_name: str, path: Path, source: bytes) -> None:
    """Run `source` with its directory importable, as a script's is, but shadowing nothing."""
    sys.modules[module_name] = module = ModuleType(module_name)
    module.__file__ = str(path)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    # The import system's bytecode cache would miss an edit made within the same second.
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))


def describe_language_error(error: Exception) -> str | None:
    """Return a message if `error` was raised within a method of a language or factor."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        language = frame.f_locals.get(next(iter(frame.f_code.co_varnames), ""))  # its `self`
        is_plugin = hasattr(type(language), "covers") or isinstance(language, Factor)
        if is_plugin and hasattr(type(language), frame.f_code.co_name):
            return (
                f"{type(language).__name__}.{frame.f_code.co_name} raised"
                f" {format_exception(error)}."
                " `vsframe check LANGUAGE` tests a language, and finds a small case that fails."
            )
    return None


def format_exception(error: Exception) -> str:
    """Return the type and the message of `error`, with the line that raised it."""
    frames = traceback.extract_tb(error.__traceback__)
    is_own = Path(frames[-1].filename).parent == Path(__file__).parent
    location = "" if is_own else f" ({frames[-1].filename}, line {frames[-1].lineno})"
    return f"{type(error).__name__}: {error}{location}"
