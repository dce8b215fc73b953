import csv
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from texts import topic_lines, topic_words

import wordspectra as ws
from wordspectra.explorer.access import private_address
from wordspectra.explorer.panels import Panel
from wordspectra.explorer.questions import Questions
from wordspectra.explorer.server import create_app, create_server, listen

ODD_WORDS = ["<script>", "</s>", '"><svg/onload=alert(1)>', "a&b=c#d+%20", "=1+1", "__proto__"]
SCREENS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}


def write_table(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])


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
        write_table(folder / f"{name}.csv", ["title", "body"], enumerate(lines))
        options = {"dim": 16, "pretokenized": True, "spelling": name == "a"}
        vectors.append(ws.train(folder / f"{name}.txt", **options))
        vectors[-1].save(folder / f"{name}.safetensors")
    steady = spelt[topics[3][0]]
    return SimpleNamespace(
        folder=folder, vectors=vectors, odd=ODD_WORDS, moved=moved, steady=steady
    )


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
    """A text on one side, and a table on the other."""
    corpora = ["--corpus", "a.txt", "--other-corpus", "b.csv", "--column", "body"]
    with explore("a.safetensors", "b.safetensors", *corpora, "--threads", 1) as address:
        yield address


@pytest.fixture(scope="session")
def serve():
    """Serve panels from this process until the block ends, which is quicker than the command."""

    @contextmanager
    def run(*panels):
        with listen(0) as listener:
            server = create_server(create_app(panels, "secret"), listener)
            thread = threading.Thread(target=server.serve_forever, args=[0.02])
            thread.start()
            try:
                yield private_address(server.port, "secret")
            finally:
                server.shutdown()
                thread.join()

    return run


@pytest.fixture(scope="session")
def english(serve):
    """Random vectors for a few real words, and for many long ones that crowd the map."""
    words = ["france", "french", "frank", "team", "tea", "new", "york", "1", "n", "y"]
    words += ["man", "king", "woman", *(f"cat{letter}" for letter in "abcdefghij"), "cat"]
    words += [f"granddaughter{n}" for n in range(200)]
    matrix = np.random.default_rng(0).standard_normal((len(words), 8))
    vectors = ws.Embeddings(words, matrix)
    with serve(Panel("english", vectors)) as address:
        yield SimpleNamespace(address=address, vectors=vectors)


@pytest.fixture(scope="session")
def novels(serve, tmp_path_factory):
    """Punctuated text with years and authors. From 1880, `moved` has changed its topic."""
    topics, lines, rows = topic_words(), topic_lines(6000), []
    moved, partner = topics[1][0], topics[2][0]
    for number in range(48):
        year = 1856 + number
        swap = {moved: partner, partner: moved} if year >= 1880 else {}
        own = [[swap.get(word, word) for word in line.split()] for line in lines[number::48]]
        text = "\n".join(f"𝄞 “{', '.join(words).title()}!” <i>" for words in own)
        rows.append([year, f"=Author {number % 16}", text])
    path = tmp_path_factory.mktemp("novels") / "novels.csv"
    write_table(path, ["year", "author", "text"], rows)
    corpus = ws.encode(path, column="text")
    panel = Panel("novels", ws.train(corpus, dim=16), Questions("novels.csv", corpus, 5, {}))
    with serve(panel) as address:
        yield SimpleNamespace(
            address=address, panel=panel, corpus=corpus, topics=topics, moved=moved
        )


@pytest.fixture(scope="package")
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
    clipboard = ["clipboard-read", "clipboard-write"]
    page = browser.new_page(viewport=SCREENS["desktop"], permissions=clipboard, has_touch=True)
    troubles = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "blob:", "file:")):
            troubles.append(request.url)

    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security" in line.text and troubles.append(line.text))
    page.on("request", check_request)
    yield page
    page.close()
    assert not troubles


@pytest.fixture(params=SCREENS)
def screen(request, page):
    """The page, at each size in turn."""
    page.set_viewport_size(SCREENS[request.param])
    return page
