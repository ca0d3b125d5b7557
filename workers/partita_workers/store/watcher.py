"""Wait for jobs from an event loop, with one subscription per process."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

from partita_workers.settings import get_settings
from partita_workers.store.connection import CONNECTION_OPTIONS, build_key, get_redis
from partita_workers.store.jobs import JobRecord, request_job_fields

RECHECK_SECONDS = 15.0  # Also keeps an event stream open through proxies.
RECONNECT_SECONDS = 0.25


class Watcher:
    def __init__(self) -> None:
        self._client: Any = None
        self._sync_client: Any = None
        self._waiters: dict[tuple[bytes, bytes], set[asyncio.Event]] = defaultdict(set)
        self._is_cancelled = False

    def cancel_waiters(self) -> None:
        """End all current and future waits."""
        self._is_cancelled = True
        self._wake_all_waiters()

    async def relay_notifications(self) -> None:
        """Wake the waiters of each job that changes. Run until cancelled, through any outage."""
        while True:
            client = self._get_client()
            try:
                while client is self._get_client():
                    with suppress(RedisError, OSError):
                        await self._relay_subscription(client)
                    self._wake_all_waiters()
                    await asyncio.sleep(RECONNECT_SECONDS)
            finally:
                await client.aclose()

    async def get_job(self, owner: str, job_id: str, *, with_result: bool = False) -> JobRecord:
        reply = await request_job_fields(self._get_client(), job_id, with_result)
        return JobRecord.from_reply(job_id, reply, owner)

    async def wait_for_job(self, owner: str, job_id: str, timeout_seconds: float) -> JobRecord:
        """Return the job with its result when it ends, or its current state at the timeout."""
        if timeout_seconds > 0:
            with suppress(TimeoutError):
                async with (
                    asyncio.timeout(timeout_seconds),
                    aclosing(self.follow_job(owner, job_id, "ended", with_result=True)) as records,
                ):
                    async for record in records:
                        if record.ended:
                            return record
        return await self.get_job(owner, job_id, with_result=True)

    async def follow_job(
        self, owner: str, job_id: str, *channels: str, with_result: bool = False
    ) -> AsyncGenerator[JobRecord]:
        """Yield the job now, and after each notification on `channels`: "ended" or "progress"."""
        notified = asyncio.Event()
        topics = [(build_key(channel).encode(), job_id.encode()) for channel in channels]
        for topic in topics:  # Register before reading, so that no notification is missed.
            self._waiters[topic].add(notified)
        try:
            while not self._is_cancelled:
                notified.clear()
                yield await self.get_job(owner, job_id, with_result=with_result)
                with suppress(TimeoutError):
                    async with asyncio.timeout(RECHECK_SECONDS):
                        await notified.wait()
        finally:
            for topic in topics:
                self._waiters[topic].discard(notified)
                if not self._waiters[topic]:
                    del self._waiters[topic]

    def _get_client(self) -> Any:
        """Reads cannot detect a failover, so this client is replaced when the writing client is."""
        if self._sync_client is not (sync_client := get_redis()):
            pool = BlockingConnectionPool.from_url(
                get_settings().url, max_connections=32, **CONNECTION_OPTIONS
            )
            self._client, self._sync_client = Redis.from_pool(pool), sync_client
        return self._client

    async def _relay_subscription(self, client: Any) -> None:
        async with client.pubsub() as subscription:
            await subscription.subscribe(build_key("ended"), build_key("progress"))
            while client is self._get_client():
                message = await subscription.get_message(timeout=1)
                if message and message["type"] == "subscribe":
                    self._wake_all_waiters()  # Notifications are lost while disconnected.
                elif message:
                    for notified in self._waiters.get((message["channel"], message["data"]), ()):
                        notified.set()

    def _wake_all_waiters(self) -> None:
        for events in self._waiters.values():
            for notified in events:
                notified.set()
