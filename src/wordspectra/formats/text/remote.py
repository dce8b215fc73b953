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


def list_url(url: str) -> list[str]:
    """The file at `url`, or those under it that are not hidden, in the order of a local folder."""
    with _file_system(url) as (system, path):
        if system.isfile(path):
            return [url]
        if not system.isdir(path):
            raise FileNotFoundError("no such file or folder")
        inside = (name[len(path) :].strip("/").split("/") for name in system.find(path))
        visible = [parts for parts in inside if not any(part.startswith(".") for part in parts)]
        return ["/".join([url.rstrip("/"), *parts]) for parts in sorted(visible)]


@contextmanager
def _file_system(url: str) -> Iterator[tuple[Any, str]]:
    require_extra("cluster", "fsspec")
    from fsspec import url_to_fs

    try:
        yield url_to_fs(url)
    except (ImportError, OSError, ValueError) as error:  # the first names the package to install
        raise WordspectraError(f"cannot read {url}: {error}") from error
