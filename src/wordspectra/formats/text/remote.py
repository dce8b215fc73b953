"""Files named by a URL, such as s3://bucket/text. fsspec knows the protocols."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from wordspectra.errors import WordspectraError, require_extra


def is_url(path: object) -> bool:
    return isinstance(path, str) and bool(re.match(r"[a-z][a-z0-9+]+://", path))


def open_url(url: str) -> BinaryIO:
    with _file_system(url) as (system, path):
        return system.open(path, "rb")


def url_size(url: str) -> int:
    with _file_system(url) as (system, path):
        return system.size(path) or 0


def list_url(url: str) -> list[str] | None:
    """The path of each file within the folder at `url`, or None if that is a file."""
    with _file_system(url) as (system, path):
        if system.isfile(path):
            return None
        if not system.isdir(path):
            raise FileNotFoundError("no such file or folder")
        return [name[len(path) :].strip("/") for name in system.find(path)]


@contextmanager
def _file_system(url: str) -> Iterator[tuple[Any, str]]:
    require_extra("cluster", "fsspec")
    from fsspec import url_to_fs

    try:
        yield url_to_fs(url)
    except (ImportError, OSError, ValueError) as error:  # the first names the package to install
        raise WordspectraError(f"cannot read {url}: {error}") from error
