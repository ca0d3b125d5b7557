"""A least-recently-used cache whose values are bounded in total size, for several threads."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class _Entry[Value]:
    size: int
    value: Value | None = None
    load_lock: threading.Lock = field(default_factory=threading.Lock)


class BoundedCache[Value]:
    def __init__(self, max_size: int) -> None:
        self._max_size, self._size = max_size, 0
        self._entries: OrderedDict[bytes, _Entry[Value]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: bytes) -> Value | None:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry.value

    def load(self, key: bytes, size: int, load_value: Callable[[], Value]) -> Value | None:
        """Return the value, which concurrent calls load once; or None if it exceeds the limit."""
        if size > self._max_size:
            return None
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                entry = self._entries[key] = _Entry(size)
                self._size += size
                while self._size > self._max_size:  # Before the load, so that it has the memory.
                    self._size -= self._entries.popitem(last=False)[1].size
        with entry.load_lock:
            if entry.value is None:
                entry.value = load_value()
            return entry.value
