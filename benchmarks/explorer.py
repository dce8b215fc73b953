"""Time each kind of the explorer's requests over HTTP, from the first one on."""

import argparse
import random
import statistics
import subprocess
import time
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from measure import WORDSPECTRA

import wordspectra as ws


def main(files: list[str]) -> None:
    words = random.Random(0).sample(ws.load(files[0]).words, 30)
    requests = {
        "completion": [("complete", {"prefix": word[:2]}) for word in words],
        "40 neighbours and map": [("view", {"word": word}) for word in words],
        "100 neighbours and map": [("view", {"word": word, "top": 100}) for word in words],
        "analogy": [("view", {"a": words[0], "b": words[1], "c": word}) for word in words],
        "misspelt word": [("view", {"word": f"{word}qx"}) for word in words],
    }
    command = [WORDSPECTRA, "explore", *files, "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip()
            client = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            client.open(address).read()
            for name, each in requests.items():
                times = []
                for path, query in each:
                    started = time.perf_counter()
                    client.open(urljoin(address, f"/api/{path}?{urlencode(query)}")).read()
                    times.append(1000 * (time.perf_counter() - started))
                print(f"{name}: median {statistics.median(times):.0f} ms, most {max(times):.0f} ms")
        finally:
            server.terminate()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vectors", nargs="+", help="one file, or two to show side by side")
    main(parser.parse_args().vectors)
