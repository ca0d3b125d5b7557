"""Blobs: named parts of any size, each stored in Redis or in the blob's object.

In Redis a part is split into chunks, because one large value would block other clients. In the
object store the parts are concatenated. A manifest gives each part's size and object offset.
"""

from collections.abc import Buffer, Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, islice
from typing import Any, Self

import orjson
from pydantic import BaseModel, Field, Json

from partita_workers.errors import NotFound
from partita_workers.store import objects
from partita_workers.store.connection import build_key, get_redis

# Part of the stored format. A full MiB and its header would take a quarter more memory in Redis.
CHUNK_BYTES = (1 << 20) - 64
OBJECT_READ_BYTES = 32 << 20
# Less than this stays in Redis: an object costs three more fsync calls, or an HTTP request.
MIN_OBJECT_BYTES = 64 << 10

DELETED_MESSAGE = "The dataset or job was deleted while it was being read."


class Manifest(BaseModel, frozen=True):
    """The fields of a record that locate the parts of its blob."""

    part_sizes: Json[dict[str, int]] = Field(default_factory=dict, alias="parts")
    object_offsets: Json[dict[str, int]] = Field(default_factory=dict, alias="offsets")

    def read_parts(self, record_key: str, blob_id: str, names: Sequence[str]) -> Iterator[bytes]:
        """Yield the named parts in order, fetching them in batches."""
        return map(bytes, self.read_buffers(record_key, blob_id, names))

    def read_buffers(self, record_key: str, blob_id: str, names: Sequence[str]) -> Iterator[Buffer]:
        """As `read_parts`, without copying what the object store returns."""
        try:
            for is_in_object, group in groupby(names, self.object_offsets.__contains__):
                read = self._read_from_object if is_in_object else self._read_from_redis
                yield from read(blob_id, list(group))
        except objects.ObjectMissing:
            if get_redis().exists(record_key):
                raise
            raise NotFound(DELETED_MESSAGE) from None

    def _read_from_object(self, blob_id: str, names: list[str]) -> Iterator[Buffer]:
        for batch in _batch_by_size(names, self.part_sizes.__getitem__, OBJECT_READ_BYTES):
            offsets = [self.object_offsets[name] for name in batch]
            sizes = [self.part_sizes[name] for name in batch]
            yield from objects.read_ranges(blob_id, offsets, sizes)

    def _read_from_redis(self, blob_id: str, names: list[str]) -> Iterator[bytes]:
        chunks_by_part = [_list_chunks(name, self.part_sizes[name]) for name in names]
        all_chunks = (chunk for chunks in chunks_by_part for chunk in chunks)
        contents = (
            content
            for batch in _batch_by_size(all_chunks, lambda chunk: chunk.size, CHUNK_BYTES)
            for content in _fetch_chunks(blob_id, batch)
        )
        for chunks in chunks_by_part:
            yield b"".join(islice(contents, len(chunks)))


@dataclass(frozen=True)
class NewBlob:
    """A blob that is not yet written."""

    id: str
    redis_parts: dict[str, bytes]
    object_parts: dict[str, bytes]

    @classmethod
    def from_parts(
        cls,
        blob_id: str,
        parts: dict[str, bytes],
        redis_names: Collection[str] = (),
        min_object_bytes: int = MIN_OBJECT_BYTES,
    ) -> Self:
        """Put the parts not in `redis_names` in an object, if they total `min_object_bytes`."""
        object_parts = {
            name: content for name, content in parts.items() if content and name not in redis_names
        }
        if _sum_sizes(object_parts) < min_object_bytes or not objects.get_store_url():
            object_parts = {}
        redis_parts = {name: content for name, content in parts.items() if name not in object_parts}
        return cls(blob_id, redis_parts, object_parts)

    @property
    def redis_size(self) -> int:
        return _sum_sizes(self.redis_parts)

    @property
    def size(self) -> int:
        return self.redis_size + _sum_sizes(self.object_parts)

    @property
    def chunk_count(self) -> int:
        return sum(len(_list_chunks(name, len(part))) for name, part in self.redis_parts.items())

    @property
    def fits_in_commit(self) -> bool:
        """Whether the commit script can write all of it, so that it needs no reservation."""
        return not self.object_parts and self.redis_size < CHUNK_BYTES

    def build_manifest_fields(self) -> dict[str, str]:
        sizes = {name: len(part) for name, part in (self.redis_parts | self.object_parts).items()}
        fields = {"parts": sizes}
        if self.object_parts:
            offsets = accumulate(map(len, self.object_parts.values()), initial=0)
            fields["offsets"] = dict(zip(self.object_parts, offsets, strict=False))
        return {name: orjson.dumps(value).decode() for name, value in fields.items()}

    def write(
        self, send_chunks: Callable[[list[Any]], None], free_space_factor: float = 1
    ) -> list[Any]:
        """Write the object and every full batch of chunks. Return the remainder, for the commit.

        A batch alternates between a chunk's name and its content.
        """
        if self.object_parts:
            objects.write_object(self.id, list(self.object_parts.values()), free_space_factor)
        chunks = (
            (chunk.name, memoryview(content)[chunk.start : chunk.start + chunk.size])
            for name, content in self.redis_parts.items()
            for chunk in _list_chunks(name, len(content))
        )
        for batch in _batch_by_size(chunks, lambda chunk: len(chunk[1]), CHUNK_BYTES):
            names_and_contents = [value for chunk in batch for value in chunk]
            if sum(len(content) for _, content in batch) < CHUNK_BYTES:
                return names_and_contents
            send_chunks(names_and_contents)
        return []


@dataclass(frozen=True)
class _Chunk:
    name: str
    start: int
    size: int


def _list_chunks(part_name: str, part_size: int) -> list[_Chunk]:
    return [
        _Chunk(f"{part_name}:{index}", start, min(CHUNK_BYTES, part_size - start))
        for index, start in enumerate(range(0, part_size, CHUNK_BYTES))
    ]


def _fetch_chunks(blob_id: str, chunks: list[_Chunk]) -> list[bytes]:
    names = [chunk.name for chunk in chunks]
    contents: list[bytes] = get_redis().hmget(build_key("blob", blob_id), names)
    if None in contents:
        raise NotFound(DELETED_MESSAGE)
    return contents


def _batch_by_size[Item](
    items: Iterable[Item], get_size: Callable[[Item], int], min_size: int
) -> Iterator[list[Item]]:
    """Yield consecutive batches whose sizes total at least `min_size`, except for the last."""
    batch, batch_size = [], 0
    for item in items:
        batch.append(item)
        batch_size += get_size(item)
        if batch_size >= min_size:
            yield batch
            batch, batch_size = [], 0
    if batch:
        yield batch


def _sum_sizes(parts: dict[str, bytes]) -> int:
    return sum(map(len, parts.values()))
