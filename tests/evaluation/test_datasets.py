import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from wordspectra import WordspectraError
from wordspectra.evaluation import datasets

CONTENT = b"cat\tdog\t7.5\n" * 2000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.mode == "missing":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"whole": CONTENT, "cut": CONTENT[:5000], "altered": CONTENT.upper()}
        self.wfile.write(bodies[self.server.mode])

    def log_message(self, *_):
        pass


@pytest.fixture
def point_at(monkeypatch, tmp_path):
    """Move every download to a loopback port, and the cache to an empty folder."""
    monkeypatch.delenv("WORDSPECTRA_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")

    def point(port):
        source = (f"http://127.0.0.1:{port}/file", hashlib.sha256(CONTENT).hexdigest())
        monkeypatch.setattr(datasets, "DOWNLOADS", dict.fromkeys(datasets.DOWNLOADS, source))

    return point


@pytest.fixture
def server(point_at):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.mode, server.requests = "whole", 0
        point_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_set_downloads_once_and_silently(server, capfd):
    paths = [datasets.dataset_path("ws353") for _ in range(2)]
    assert paths[0] == paths[1]
    assert paths[0].read_bytes() == CONTENT
    assert server.requests == 1
    assert capfd.readouterr() == ("", "")


def test_splits_are_separate_files_but_imdb_is_one_archive(server):
    assert datasets.dataset_path("sst2", "dev") != datasets.dataset_path("sst2", "test")
    assert datasets.dataset_path("imdb", "train") == datasets.dataset_path("imdb", "test")
    assert server.requests == 3


def test_a_damaged_cache_is_fetched_again(server):
    datasets.dataset_path("men").write_bytes(b"cat dog 1")
    assert datasets.dataset_path("men").read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("mode", "cause"), [("cut", "was cut"), ("altered", "SHA-256"), ("missing", "404")]
)
def test_a_bad_download_leaves_nothing(server, tmp_path, mode, cause):
    server.mode = mode
    with pytest.raises(WordspectraError, match=cause):
        datasets.dataset_path("rg65")
    assert not list((tmp_path / "cache").iterdir())
    server.mode = "whole"
    assert datasets.dataset_path("rg65").read_bytes() == CONTENT


def test_offline_names_both_ways(point_at):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at(deaf.getsockname()[1])
        with pytest.raises(WordspectraError, match=r"network connection.*WORDSPECTRA_DATA.*rw.txt"):
            datasets.dataset_path("rw")


def test_the_users_folder_replaces_downloads(server, monkeypatch, tmp_path):
    monkeypatch.setenv("WORDSPECTRA_DATA", str(tmp_path))
    (tmp_path / "imdb").mkdir()
    (tmp_path / "imdb" / "test.tsv.xz").touch()
    assert datasets.dataset_path("imdb", "test") == tmp_path / "imdb" / "test.tsv.xz"
    with pytest.raises(WordspectraError, match=r"has no men\.txt"):
        datasets.dataset_path("men")
    assert server.requests == 0


@pytest.mark.parametrize("name", [("ws354", None), ("men", "test"), ("sst2", None)])
def test_unknown_names_and_splits(server, name):
    with pytest.raises(WordspectraError, match=r"no set|no split"):
        datasets.dataset_path(*name)


def test_pinned_hashes_are_those_of_the_real_files(shared_data):
    for file, (_, sha256) in datasets.DOWNLOADS.items():
        if file != "imdb.tar.gz":
            assert hashlib.sha256((shared_data / "sets" / file).read_bytes()).hexdigest() == sha256
