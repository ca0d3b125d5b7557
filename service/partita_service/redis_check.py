"""Stop a server command at start-up if its Redis is unsuitable."""

import logging
import time

from redis.exceptions import AuthenticationError, RedisError

from partita_workers import logs
from partita_workers.settings import get_settings
from partita_workers.store import preflight
from partita_workers.store.connection import get_redis

RETRY_INTERVAL_SECONDS = 0.25


def require_suitable_redis() -> None:
    """Exit if Redis is unsuitable. Raise RedisError if it is unreachable or still loading."""
    try:
        preflight.check_redis(get_redis(), get_settings().allow_data_loss)
    except preflight.UnsuitableRedis as error:
        raise SystemExit(str(error)) from None
    except AuthenticationError:
        raise SystemExit("Redis rejected the user name or password in PARTITA_REDIS_URL.") from None


def wait_for_suitable_redis() -> None:
    """As `require_suitable_redis`, retrying until Redis responds."""
    logged_error = None
    while True:
        try:
            return require_suitable_redis()
        except RedisError as error:
            if str(error) != logged_error:
                logged_error = str(error)
                logs.log_event("waiting for Redis", logging.WARNING, error=logged_error)
        time.sleep(RETRY_INTERVAL_SECONDS)
