import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright
from texts import topic_lines, topic_words

import wordspectra as ws

ODD_WORDS = ["<script>", "</s>", '"><svg/onload=alert(1)>', "a&b=c#d+%20", "__proto__"]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Two corpora and their vectors. One topic has the odd words, and `moved` changes topic."""
    folder, topics = tmp_path_factory.mktemp("explorer"), topic_words()
    # An ending for each topic gives spelling something to guess by.
    spelt = {
        w: w + letter * 4 for topic, letter in zip(topics, "acehijoy", strict=True) for w in topic
    }
    odd = dict(zip(topics[0], ODD_WORDS, strict=False))
    first, second = topics[1][0], topics[2][0]
    moved = spelt[first]
    vectors = []
    for name, changes in (("a", odd), ("b", {first: spelt[second], second: moved})):
        renamed = spelt | changes
        lines = [" ".join(renamed.get(w, w) for w in line.split()) for line in topic_lines()]
        (folder / f"{name}.txt").write_text("\n".join(lines))
        options = {"dim": 16, "pretokenized": True, "spelling": name == "a"}
        vectors.append(ws.train(folder / f"{name}.txt", **options))
        vectors[-1].save(folder / f"{name}.safetensors")
    return SimpleNamespace(folder=folder, vectors=vectors, odd=ODD_WORDS, moved=moved)


@pytest.fixture(scope="session")
def explore(site):
    """Run the command until the block ends, and then stop it as a user would."""

    @contextmanager
    def run(*arguments):
        command = [sys.executable, "-m", "wordspectra", "explore", *map(str, arguments)]
        with subprocess.Popen(
            [*command, "--port", "0"],
            cwd=site.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as server:
            try:
                address = server.stdout.readline().strip()
                assert address, server.stderr.read()
                yield address
            finally:
                server.send_signal(signal.SIGTERM)
            assert "Traceback" not in server.communicate(timeout=30)[1]

    return run


@pytest.fixture(scope="session")
def one(explore):
    with explore("a.safetensors", "--corpus", "a.txt") as address:
        yield address


@pytest.fixture(scope="session")
def two(explore):
    corpora = ["--corpus", "a.txt", "--other-corpus", "b.txt"]
    with explore("a.safetensors", "b.safetensors", *corpora) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if "WORDSPECTRA_REQUIRE_BROWSER" in os.environ else pytest.skip)(
            "Chromium is not on PATH"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def page(browser):
    """It must raise no error, open no dialogue, and ask for nothing beyond loopback."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}), []

    def check_request(request):
        if not request.url.startswith("http://127.0.0.1:"):
            troubles.append(request.url)

    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security" in line.text and troubles.append(line.text))
    page.on("request", check_request)
    yield page
    page.close()
    assert not troubles
