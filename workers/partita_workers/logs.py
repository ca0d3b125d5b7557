"""Logs as one JSON object per line."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

import orjson

logger = logging.getLogger("partita")

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
traceparent: ContextVar[str | None] = ContextVar("traceparent", default=None)  # Valid W3C format.


def log_event(
    message: str, level: int = logging.INFO, include_traceback: bool = False, **fields: Any
) -> None:
    """Log `message` with `fields`, and optionally the stack of the exception being handled."""
    logger.log(level, message, extra={"fields": fields}, exc_info=include_traceback)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if request := request_id.get():
            line["request_id"] = request
        if trace_context := traceparent.get():
            line |= {"traceparent": trace_context, "trace_id": trace_context.split("-")[1]}
        if record.exc_info and record.exc_info[0]:
            # The exception's message is omitted, because it may contain a value of the table.
            frames = traceback.extract_tb(record.exc_info[2])
            line["exception"] = record.exc_info[0].__name__
            line["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return orjson.dumps(line | getattr(record, "fields", {}), default=str).decode()


def configure_logging() -> None:
    # No line has these fields. The logging HOWTO lists the switches under "Optimization".
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
