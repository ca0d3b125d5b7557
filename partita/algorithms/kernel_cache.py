"""A disk cache of compiled kernels: one file per fingerprint, with a checksum.

numba has no public interface for a per-function cache, so this module replaces a dispatcher's
`_cache` and overrides its `compile`. `tests/engine/test_kernel_cache.py` fails if those change.
"""

import hashlib
import os
import pickle
import uuid
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from numba.core import serialize, sigutils
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys

from partita.algorithms.fingerprint import compute_fingerprint

CACHE_DIRECTORY = Path(os.environ.get("PARTITA_CACHE_DIR") or Path.home() / ".cache" / "partita")
CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(NullCache):  # type: ignore[misc]
    """An entry that is missing, damaged or unwritable causes a compilation, never an error."""

    def __init__(self, dispatcher: Any, compiler_class: Any) -> None:
        self._dispatcher = dispatcher
        self._suffix = "" if compiler_class.has_python_wrapper else "-callee"
        self._paths: dict[tuple[Any, ...], Path] = {}

    def get_path(self, signature: Any) -> Path:
        argument_types = tuple(sigutils.normalize_signature(signature)[0])
        if argument_types not in self._paths:
            fingerprint = compute_fingerprint(self._dispatcher, argument_types)
            file_name = f"{self._dispatcher.__name__}-{fingerprint}{self._suffix}.bin"
            self._paths[argument_types] = CACHE_DIRECTORY / "kernels" / file_name
        return self._paths[argument_types]

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        try:
            content = self.get_path(signature).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        rtsys.initialize(target_context)  # `refresh` would also import every implementation.
        return CompileResult._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # Its code holds addresses of this process.
            return
        path, payload = self.get_path(signature), serialize.dumps(result._reduce())
        temporary_path = path.with_suffix(f".{uuid.uuid4().hex}.tmp")
        with suppress(OSError):
            try:
                temporary_path.write_bytes(hashlib.sha256(payload).digest() + payload)
                temporary_path.replace(path)
            finally:
                temporary_path.unlink(missing_ok=True)


class CachedDispatcher(CPUDispatcher):  # type: ignore[misc]
    """Compiles each signature in one process only, among all that share the cache directory."""

    def __init__(self, function: Any, options: dict[str, Any], compiler_class: Any) -> None:
        super().__init__(function, targetoptions=options, pipeline_class=compiler_class)
        self._cache = KernelCache(self, compiler_class)

    def compile(self, signature: Any) -> Any:
        """Load or compile `signature`. If another process is compiling it, wait and load that."""
        if compiled := self.overloads.get(signature):  # Type inference repeats each request.
            return compiled.entry_point
        while True:
            with global_compiler_lock, ExitStack() as locks:
                path = self._cache.get_path(signature)
                if path.exists() or acquire_file_lock(path, locks, blocking=False):
                    return super().compile(signature)
            # Without numba's lock, so that the other threads compile other kernels meanwhile.
            with ExitStack() as locks:
                acquire_file_lock(path, locks, blocking=True)


def acquire_file_lock(path: Path, locks: ExitStack, blocking: bool) -> bool:
    """Add the lock of the entry `path` to `locks`. Return False only if another owner holds it."""
    from filelock import FileLock, Timeout  # Slow to import, and only a miss requires it.

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        locks.enter_context(FileLock(path.with_suffix(".lock"), blocking=blocking))
    except OSError as error:  # An unwritable directory has no entry to wait for.
        return not isinstance(error, Timeout)
    return True
