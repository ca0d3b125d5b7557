"""Every setting. Each is read from the environment as `PARTITA_<NAME>`."""

import re
from functools import cache
from typing import Annotated, Literal, NamedTuple

from pydantic import ByteSize, Field, PositiveFloat, PositiveInt, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from partita.tables.limits import TableLimits
from partita_workers.host_limits import get_available_cores, get_available_memory

MIN_SECRET_LENGTH = 16
API_KEY_PATTERN = re.compile(
    rf"(?P<name>[\w-]+)(/(?P<scopes>[\w+]+))?:(?P<secret>[!-~]{{{MIN_SECRET_LENGTH},}})"
)
HOST_PATTERN = re.compile(r"(?:(?P<name>[\w.-]+)|\[(?P<ipv6>[0-9a-f:.]+)\])(?::(?P<port>\d{1,5}))?")

KeyScope = Literal["read", "predict"]


class ApiKey(NamedTuple):
    name: str  # The owner of the data. Several keys may have the same name.
    secret: SecretStr
    scopes: tuple[KeyScope, ...]  # Empty for full access.


class CallbackHost(NamedTuple):
    name: str  # In lower case. An IPv6 address has no brackets.
    port: int | None  # None allows every port.


class Settings(BaseSettings):
    """`docs/operations.md` describes each."""

    model_config = SettingsConfigDict(
        env_prefix="PARTITA_", env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    redis_url: SecretStr | None = None
    redis_memory: ByteSize = Field(default_factory=lambda: ByteSize(get_available_memory() // 4))
    allow_data_loss: bool = False
    store_url: SecretStr | None = None

    api_keys: Annotated[list[ApiKey], NoDecode] = []
    allowed_origins: Annotated[list[str], NoDecode] = []
    callback_hosts: Annotated[list[CallbackHost], NoDecode] = []

    threads: PositiveInt = Field(default_factory=get_available_cores)
    quick_processes: PositiveInt = 2
    warm_up: bool = True
    lease_seconds: Annotated[float, Field(ge=2)] = 10
    drain_seconds: Annotated[float, Field(ge=0)] = 20

    ttl: PositiveInt | None = None
    job_seconds: PositiveFloat = 6 * 3600
    job_memory: ByteSize = Field(default_factory=lambda: ByteSize(get_available_memory() * 6 // 10))
    # Reading a file can take six times its unpacked size, and two are read at once.
    max_upload: ByteSize = Field(default_factory=lambda: ByteSize(get_available_memory() // 12))
    max_unpacked: ByteSize = Field(default_factory=lambda: ByteSize(get_available_memory() // 12))
    max_json: ByteSize = ByteSize(64 << 20)
    model_cache: ByteSize = Field(default_factory=lambda: ByteSize(get_available_memory() // 12))
    body_timeout_seconds: PositiveFloat = 30
    max_queue: PositiveInt = 10_000
    max_queue_per_key: PositiveInt = 1_000
    max_bytes_per_key: ByteSize = ByteSize(8 << 30)

    @field_validator("api_keys", mode="before")
    @classmethod
    def _parse_api_keys(cls, text: object) -> object:
        if not isinstance(text, str):
            return text
        keys_by_secret = {}
        for entry in text.split(","):
            match = API_KEY_PATTERN.fullmatch(entry.strip())
            if not match or match["secret"] in keys_by_secret:
                raise ValueError(
                    "expected name:secret or name/scope:secret entries separated by commas, "
                    f"with distinct secrets of at least {MIN_SECRET_LENGTH} characters"
                )
            scopes = match["scopes"].split("+") if match["scopes"] else []
            keys_by_secret[match["secret"]] = (match["name"], match["secret"], scopes)
        return list(keys_by_secret.values())

    @field_validator("allowed_origins", mode="before")
    @classmethod
    def _parse_origins(cls, names: object) -> object:
        return [name.strip() for name in names.split(",")] if isinstance(names, str) else names

    @field_validator("callback_hosts", mode="before")
    @classmethod
    def _parse_callback_hosts(cls, text: object) -> object:
        if not isinstance(text, str):
            return text
        hosts = []
        for entry in text.split(","):
            if not (match := HOST_PATTERN.fullmatch(entry.strip().lower())):
                raise ValueError(
                    "expected host or host:port entries separated by commas, with no scheme, path "
                    "or wildcard, and with an IPv6 address in brackets"
                )
            hosts.append((match["name"] or match["ipv6"], match["port"]))
        return hosts

    @property
    def url(self) -> str:
        return self.redis_url.get_secret_value() if self.redis_url else "redis://127.0.0.1:6379"

    @property
    def table_limits(self) -> TableLimits:
        return TableLimits(unpacked_bytes=self.max_unpacked)


@cache
def get_settings() -> Settings:
    return Settings()
