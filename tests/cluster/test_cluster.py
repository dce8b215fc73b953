import gzip
import os
import random
import signal
import socket
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from distributed import WorkerPlugin
from texts import topic_lines

import wordspectra as ws
from wordspectra.corpus.tally import tally_words
from wordspectra.counting.cooccurrences import count
from wordspectra.counting.window import Window
from wordspectra.training.corpus_on_workers import opened_corpus


def assert_same(remote, local):
    assert remote.words == local.words
    assert np.array_equal(remote.counts, local.counts)
    assert remote.matrix.tobytes() == local.matrix.tobytes()


@pytest.mark.parametrize(
    "window", [Window(), Window(5, 5, 100, tapered=True, subsample=1e-3, draws=2)]
)
def test_vocabulary_and_counts_equal_the_local_ones(client, text, window):
    found = []
    for cluster in (client, None):
        with opened_corpus(text, cluster, {}) as corpus:
            words = tally_words(corpus, min_count=1)
            found.append((words, count(corpus, words, window).to_scipy(), len(corpus.shards)))
    (remote_words, remote, shards), (local_words, local, _) = found
    assert shards > 4
    assert remote_words.words == local_words.words
    assert np.array_equal(remote_words.counts, local_words.counts)
    assert local.nnz > 1000
    assert (remote != local).nnz == 0


@pytest.mark.parametrize("method", ["spectra", "hpca"])
def test_vectors_equal_the_local_ones(client, text, method):
    options = {"dim": 12, "method": method, "sequences": 2, "min_count": 20}
    assert_same(ws.train(text, cluster=client, **options), ws.train(text, **options))


def test_shuffled_lines_in_other_files_give_the_local_bytes(client, tmp_path):
    lines = topic_lines(4000)
    (tmp_path / "all.txt").write_text("\n".join(lines))
    random.Random(0).shuffle(lines)
    folder = tmp_path / "shuffled"
    folder.mkdir()
    for name, part in (("z.txt", lines[:700]), ("a.txt", lines[700:])):
        (folder / name).write_text("\n".join(part))
    assert_same(ws.train(folder, dim=12, cluster=client), ws.train(tmp_path / "all.txt", dim=12))


def test_counts_are_the_same_from_workers_with_little_room(client, text):
    found = []
    for room in (10**9, 20_000):
        with opened_corpus(text, client, {}) as corpus:
            corpus.workers.working_bytes = room
            found.append(count(corpus, tally_words(corpus, min_count=1), Window(2, 2)).to_scipy())
    assert found[0].nnz > 1000
    assert (found[0] != found[1]).nnz == 0


def test_a_client_that_cannot_reach_the_workers(client, text, monkeypatch):
    monkeypatch.setattr("wordspectra.cluster.workers._ANSWER_SECONDS", 0)
    assert_same(ws.train(text, dim=8, cluster=client), ws.train(text, dim=8))


def test_every_kind_of_file(client, text, tmp_path):
    lines = text.read_text(encoding="utf-8").split("\n")
    folder = tmp_path / "texts"
    folder.mkdir()
    (folder / "a.txt.gz").write_bytes(gzip.compress(text.read_bytes(), 0))
    (folder / "b.txt").write_text("\r\n".join(lines), encoding="utf-16")
    (folder / "c.csv").write_text("\n".join(["id,text", *(f"1,{x}" for x in lines[:900])]))
    for number in range(30):
        (folder / f"small-{number}.txt").write_text(lines[number])
    ws.encode(lines[:500]).save(tmp_path / "saved.safetensors")
    paths = [tmp_path / "saved.safetensors", folder]
    assert_same(ws.train(paths, dim=8, cluster=client), ws.train(paths, dim=8))


def test_urls(client, text):
    local = ws.train(text, dim=8)
    assert_same(ws.train(text.parent.as_uri(), dim=8, cluster=client), local)
    assert_same(ws.train(text.as_uri(), dim=8), local)
    with pytest.raises(ws.WordspectraError, match="cannot read nowhere://text"):
        ws.train("nowhere://text")


def test_a_list_of_urls_is_text_and_is_not_fetched(text):
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *arguments):
            requests.append(arguments)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=text.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        corpus = ws.encode([f"http://127.0.0.1:{server.server_port}/text.txt"] * 3)
        server.shutdown()
    assert (corpus.document_count, requests) == (3, [])


@pytest.fixture
def work_for_every_worker(client, monkeypatch):
    """Enough blocks to go round, and no stealing them from a worker that starts slowly."""
    monkeypatch.setattr("wordspectra.counting.cooccurrences._BLOCK_CELLS", 4000)
    stealing = client.cluster.scheduler.extensions["stealing"]
    client.sync(stealing.stop)
    yield
    client.sync(stealing.start)


@pytest.mark.usefixtures("work_for_every_worker")
@pytest.mark.parametrize(
    ("method", "task"), [("spectra", "count_rows"), ("spectra", "fit"), ("hpca", "gram_times")]
)
def test_a_killed_worker_changes_nothing(client, start_worker, text, method, task):
    class Fatal(WorkerPlugin):
        def setup(self, worker):
            self.lives = 2 if worker.name == task else -1

        def transition(self, key, start, finish, **_):
            if finish == "executing" and key.startswith(task):
                self.lives -= 1
                if not self.lives:
                    os.kill(os.getpid(), signal.SIGKILL)

    with start_worker(client, task) as victim:
        client.wait_for_workers(3, 120)
        client.register_plugin(Fatal(), name="fatal")
        remote = ws.train(text, dim=8, method=method, cluster=client)
        assert victim.wait(30) == -signal.SIGKILL
    assert_same(remote, ws.train(text, dim=8, method=method))


def test_the_command_starts_a_local_cluster(cli, text, tmp_path):
    options = ["--dim", 8, "--threads", 2, "--scratch", tmp_path]
    result = cli("train", text, "-o", tmp_path / "remote.bin", "--cluster", "local", *options)
    assert all(
        line.startswith(("Read", "Wrote", "Compiling")) for line in result.stderr.splitlines()
    )
    cli("train", text, "-o", tmp_path / "local.bin", *options)
    assert (tmp_path / "remote.bin").read_bytes() == (tmp_path / "local.bin").read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["local.bin", "remote.bin"]


def test_mistakes_get_clear_errors(client, idle_client, text, tmp_path, monkeypatch):
    monkeypatch.setattr("wordspectra.cluster.workers.PATIENCE_SECONDS", 1)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(ws.WordspectraError, match="no Dask scheduler answers"):
            ws.train(text, cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
    with pytest.raises(ws.WordspectraError, match="no workers"):
        ws.train(text, cluster=idle_client.scheduler.address)
    with pytest.raises(ws.WordspectraError, match="a cluster reads files"):
        ws.train(iter(["some text"]), cluster=client)
    (tmp_path / "latin.txt").write_bytes(b"fine\ncaf\xe9\n")
    with pytest.raises(ws.WordspectraError, match=r"line 2.*encoding"):
        ws.train(tmp_path / "latin.txt", cluster=client)


def test_a_path_that_only_the_client_sees(client, text):
    import fsspec

    with fsspec.open("memory://text.txt", "wb") as file:  # this process's memory alone
        file.write(text.read_bytes())
    assert len(ws.train("memory://text.txt", dim=4)) > 100
    with pytest.raises(ws.WordspectraError, match="workers cannot see the corpus"):
        ws.train("memory://text.txt", cluster=client)


def test_losing_every_worker_ends_in_an_error(idle_client, start_worker, text, monkeypatch):
    monkeypatch.setattr("wordspectra.cluster.workers.PATIENCE_SECONDS", 1)
    with start_worker(idle_client, "last") as worker:
        idle_client.wait_for_workers(1, 120)
        with opened_corpus(text, idle_client, {}) as corpus:
            worker.kill()
            worker.wait()
            with pytest.raises(ws.WordspectraError, match="no workers"):
                tally_words(corpus, min_count=1)


def test_a_result_that_is_slow_to_arrive(client, text):
    class Slow:
        def __reduce__(self):
            return time.sleep, (1.5,)

    with opened_corpus(text, client, {}) as corpus:
        assert list(corpus.workers.fetch(Slow, [()])) == [None]
