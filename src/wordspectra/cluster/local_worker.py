"""One worker process of `--cluster local`. It lives as long as its standard input stays open."""

import asyncio
import gc
import json
import os
import sys
import threading
from typing import Any


def main() -> None:
    gc.set_threshold(200_000)  # the imports make many objects that last
    import dask
    from distributed import Security, Worker

    # The keys come through the pipe, where no other user can see them.
    settings = json.loads(sys.stdin.readline())
    dask.config.set(settings.pop("config"))
    threading.Thread(target=_end_with_parent, daemon=True).start()

    async def serve(security: dict[str, Any], **options: Any) -> None:
        async with Worker(security=Security(**security), **options) as worker:
            await worker.finished()

    asyncio.run(serve(**settings))


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
