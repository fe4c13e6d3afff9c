"""The languages and factors of the installed plugins.

pluggy's own loader stops at the first plugin that fails, lets a repeated name win silently and
ignores a hook without `@hookimpl`, so plugins are loaded here one at a time.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy
from attrs import frozen

from vsframe.errors import PluginError
from vsframe.language import hooks
from vsframe.language.hooks import FactorFactory, Factory


@frozen
class Registry:
    """Language `factories` and `factors` by name, each language's plugin, and any `problems`."""

    factories: Mapping[str, Factory]
    plugins: Mapping[str, str]
    problems: tuple[str, ...]
    factors: Mapping[str, FactorFactory]


@cache
def get_registry() -> Registry:
    """Load the entry point group `vsframe`. The plugins that come with vsframe go first."""
    group = entry_points(group="vsframe")
    return load_plugins(sorted(group, key=lambda e: (_get_package_name(e) != "vsframe", e.name)))


def load_plugins(group: Iterable[EntryPoint]) -> Registry:
    factories: dict[str, dict[str, Any]] = {"language": {}, "factor": {}}
    owners: dict[str, dict[str, str]] = {"language": {}, "factor": {}}
    problems = []
    for entry_point in group:
        plugin = f"{entry_point.name} (from {_get_package_name(entry_point)})"
        try:
            entries = _load_plugin(entry_point)
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, PluginError) else repr(error)
            problems.append(f"Plugin {plugin} failed to load: {cause}. Fix or uninstall it.")
            continue
        for kind, name, factory in entries:
            if name in factories[kind]:
                problems.append(
                    f"Plugin {plugin} repeats the {kind} name {name!r}, which stays with plugin"
                    f" {owners[kind][name]}. Rename its {kind}."
                )
            else:
                factories[kind][name], owners[kind][name] = factory, plugin
    return Registry(factories["language"], owners["language"], tuple(problems), factories["factor"])


def _load_plugin(entry_point: EntryPoint) -> list[tuple[str, str, Any]]:
    """Return the kind, the name and the factory of all that the plugin's hooks offer."""
    manager = pluggy.PluginManager("vsframe")
    manager.add_hookspecs(hooks)
    manager.register(entry_point.load(), entry_point.name)
    manager.check_pending()
    callers = {"language": manager.hook.vsframe_languages, "factor": manager.hook.vsframe_factors}
    if not any(caller.get_hookimpls() for caller in callers.values()):
        raise PluginError("it has no function vsframe_languages marked with @vsframe.hookimpl")
    entries = []
    for kind, caller in callers.items():
        results = caller()[::-1]  # pluggy calls the last implementation first, and drops None
        if len(results) < len(caller.get_hookimpls()) or not all(map(_is_valid_result, results)):
            raise PluginError(f'its {caller.name} must return {{"name": {kind.title()}Class}}')
        entries += [(kind, name, factory) for result in results for name, factory in result.items()]
    return entries


def _is_valid_result(result: object) -> bool:
    return isinstance(result, Mapping) and all(
        isinstance(name, str) and callable(factory) for name, factory in result.items()
    )


@cache
def _get_package_name(entry_point: EntryPoint) -> str:
    return entry_point.dist.name if entry_point.dist else entry_point.module
