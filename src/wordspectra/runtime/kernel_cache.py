"""Numba's disk cache, made quick to read, and harmless when it is damaged or cannot be written."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime.nrt import rtsys
from xxhash import xxh3_64_digest

_DIGEST_BYTES = 8


class KernelCache(FunctionCache):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it can compile, which takes a third of a second.
        # Compiled code needs only the runtime, and compiling does those imports for itself.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # such as a full disk
            super().save_overload(signature, compiled)


class _CheckedFiles(IndexDataCacheFile):
    """A file that is not as it was written counts as absent, and so is written again."""

    def _dump(self, value: Any) -> bytes:
        data = super()._dump(value)
        return data + xxh3_64_digest(data)

    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # damaged input can make the unpickler raise anything
            return {}

    def _load_data(self, name: str) -> Any:
        content = Path(self._data_path(name)).read_bytes()
        # Damaged machine code would crash the process, or worse, run.
        if xxh3_64_digest(content[:-_DIGEST_BYTES]) != content[-_DIGEST_BYTES:]:
            return None
        return super()._load_data(name)
