"""Hash everything that determines a kernel's machine code.

numba's own cache key is the path and modification time of the kernel's file. It misses an edit to
a callee or a constant in another file, and differs between two copies of the same source.
"""

import hashlib
import inspect
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import is_jitted

from partita.algorithms import kernel_compiler


@cache
def describe_toolchain() -> str:
    """Return the versions of Python and the compiler, and the target CPU with its features."""
    cpu = cpu_target.target_context.codegen().magic_tuple()
    versions = (numba.__version__, llvmlite.__version__, np.__version__)
    compiler_digest = _hash_module(kernel_compiler.__name__)
    return repr((sys.implementation.cache_tag, versions, compiler_digest, cpu))


def compute_fingerprint(dispatcher: Any, argument_types: Sequence[Any]) -> str:
    """Hash the toolchain, the argument types, and the code and globals that the kernel reaches."""
    parts = [describe_toolchain(), *_describe_value(dispatcher, (), set())]
    for argument_type in argument_types:
        parts += _describe_type(argument_type)
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:32]


def _describe_type(numba_type: Any) -> Iterator[str]:
    yield str(numba_type)
    yield repr(getattr(numba_type, "fields", None))  # A named tuple's, which `str` omits.
    if isinstance(numba_type, numba.types.BaseTuple):
        for element_type in numba_type:
            yield from _describe_type(element_type)
    elif not type(numba_type).__module__.startswith("numba"):
        yield _hash_module(type(numba_type).__module__)


def _describe_value(value: Any, names: Sequence[str], visited: set[int]) -> Iterator[str]:
    """Describe a global, a default or a closure variable. `names` are the attributes in use."""
    if is_jitted(value):
        yield from _describe_kernel(value, visited)
    elif isinstance(value, ModuleType):
        yield value.__name__
        if value.__name__.partition(".")[0] not in ("numpy", "numba", *sys.stdlib_module_names):
            for name in names:
                if name in vars(value):
                    other_names = [other for other in names if other != name]
                    yield from _describe_value(vars(value)[name], other_names, visited)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, value.tobytes()))
    elif hasattr(value, "_defn"):  # An intrinsic, whose module also registers types and operators.
        yield value._defn.__qualname__ + _hash_module(value._defn.__module__)
    elif inspect.isclass(value) or inspect.isroutine(value):
        fields = (getattr(value, "_fields", None), getattr(value, "_field_defaults", None))
        yield repr((value.__module__, value.__qualname__, fields))
    else:
        yield repr(value)


def _describe_kernel(dispatcher: Any, visited: set[int]) -> Iterator[str]:
    function = dispatcher.py_func
    yield f"{function.__module__}.{function.__qualname__}"
    if id(dispatcher) in visited:
        return
    visited.add(id(dispatcher))
    for option, setting in sorted(dispatcher.targetoptions.items()):
        yield repr((option, sorted(setting) if isinstance(setting, set) else setting))
    names: list[str] = []
    for code in _walk_code(function.__code__):
        names += code.co_names
        constants = [
            constant
            for constant in code.co_consts
            if not isinstance(constant, CodeType)
            and constant != (function.__doc__ or NotImplemented)
        ]
        yield repr((code.co_code, code.co_names, code.co_varnames, constants))
    referenced = [function.__globals__[name] for name in names if name in function.__globals__]
    captured = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (*referenced, *captured, *(function.__defaults__ or ())):
        yield from _describe_value(value, names, visited)


def _walk_code(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _walk_code(constant)


@cache
def _hash_module(name: str) -> str:
    return hashlib.sha256(Path(str(sys.modules[name].__file__)).read_bytes()).hexdigest()
