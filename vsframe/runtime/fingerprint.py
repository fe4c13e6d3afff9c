"""A hash of a function and of everything that Numba would compile into it.

Numba inlines helpers and freezes global constants, but checks only the kernel's own file before
it reuses cached machine code. The hash covers the loaded bytecode and values, not the files, so it
stays correct when a package is upgraded under a running process.
"""

import hashlib
import sys
from collections.abc import Iterator
from enum import Enum
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

# Numba substitutes its own implementations for these, and its cache records its own version.
_EXTERNAL_PACKAGES = sys.stdlib_module_names | {"numpy", "numba"}
_SCALAR_TYPES = (type(None), int, float, complex, str, bytes, slice, np.generic, np.dtype)


def compute_fingerprint(*values: Any) -> str:
    """Hash `values`, following functions to their globals, closures and default arguments."""
    parts = list(_iter_parts(values, (), set()))
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _iter_parts(value: Any, names: tuple[str, ...], visited: set[Any]) -> Iterator[Any]:
    """Describe `value` without memory addresses. `names` are those that the referring code uses."""
    yield type(value).__name__
    children: list[Any] = []
    if isinstance(value, Enum):
        children = [value.name, value.value]
    elif isinstance(value, _SCALAR_TYPES):
        yield repr(value)
    elif isinstance(value, np.ndarray):
        yield str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", None)
        children = list(value)
    elif isinstance(value, frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames, value.co_exceptiontable
        children = [value.co_consts]
    elif isinstance(value, ModuleType):
        yield value.__name__
        if _visit(value.__name__, (value, names), visited):
            children = [getattr(value, name, None) for name in names]
    elif callable(value):
        module_name = getattr(value, "__module__", None) or "builtins"
        yield module_name, getattr(value, "__name__", None)
        if _visit(module_name, id(value), visited):
            children, names = _get_dependencies(value)
    for child in children:
        yield from _iter_parts(child, names, visited)


def _visit(module_name: str, key: Any, visited: set[Any]) -> bool:
    """Add `key` to `visited`, and return whether it is new and from the user's own code."""
    is_new = key not in visited
    visited.add(key)
    return is_new and module_name.partition(".")[0] not in _EXTERNAL_PACKAGES


def _get_dependencies(value: Any) -> tuple[list[Any], tuple[str, ...]]:
    """Return the values that the callable `value` refers to, and the names that its code uses."""
    if isinstance(value, type):
        members = list(value) if issubclass(value, Enum) else []
        defaults = tuple(getattr(value, "_field_defaults", {}).items())
        return [getattr(value, "_fields", None), defaults, *members], ()
    if not isinstance(value, FunctionType):
        return [getattr(value, "__wrapped__", None)], ()  # such as a function under numba.njit
    names = tuple(dict.fromkeys(_iter_names(value.__code__)))
    return [
        value.__code__,
        value.__defaults__,
        tuple((value.__kwdefaults__ or {}).items()),
        *(cell.cell_contents for cell in value.__closure__ or ()),
        *(value.__globals__.get(name) for name in names),
    ], names


def _iter_names(code: CodeType) -> Iterator[str]:
    """Yield the global and attribute names in `code` and in its nested functions."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _iter_names(constant)
