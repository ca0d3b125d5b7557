"""`@kernel` and `@compact_kernel`, the only numba configurations."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, cast

from numba import TypingError, types
from numba.extending import intrinsic

from partita.algorithms.kernel_cache import CachedDispatcher
from partita.algorithms.kernel_compiler import CalleeCompiler, EntryCompiler

OPTIONS = {
    "nopython": True,
    "nogil": True,
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "boundscheck": None,
    "_nrt": True,  # If unset, a callee inherits it from whichever caller is compiled first.
}


class KernelDispatcher(CachedDispatcher):
    """The entry point for Python. A call from another kernel resolves to a second dispatcher."""

    @cached_property
    def _callee(self) -> CachedDispatcher:
        return CachedDispatcher(self.py_func, self.targetoptions, CalleeCompiler)

    @property
    def _numba_type_(self) -> Any:
        is_recursive_call = self.is_compiling
        return types.Dispatcher(self if is_recursive_call else self._callee)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use: cached, without the GIL, and dividing by zero as NumPy does.

    Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
    """
    return cast(Function, KernelDispatcher(function, OPTIONS, EntryCompiler))


def compact_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, but optimised for size and without reference counts, so it compiles faster.

    Use it where automatic vectorisation and unrolling gain nothing. It cannot allocate an array,
    assign one to a slice or return one.
    """
    return cast(Function, KernelDispatcher(function, OPTIONS | {"_nrt": False}, EntryCompiler))


def make_intrinsic(define: Callable[..., Any]) -> Any:
    """numba's `intrinsic` for SIMD code, which would misread an array that is not C-contiguous."""

    @wraps(define)
    def define_if_contiguous(context: Any, *argument_types: Any) -> Any:
        for each in argument_types:
            if isinstance(each, types.Array) and each.layout != "C":
                raise TypingError(f"{define.__name__} requires C-contiguous arrays; got {each}.")
        return define(context, *argument_types)

    return intrinsic(define_if_contiguous)
