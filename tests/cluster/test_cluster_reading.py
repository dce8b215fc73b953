import gzip
import json
import tarfile
import textwrap

import pytest
from texts import token_lines, topic_lines

import wordspectra as ws
from wordspectra.corpus.repeats import without_repeats
from wordspectra.runtime.workers import LocalWorkers
from wordspectra.training.corpus_on_workers import opened_corpus

LINES = topic_lines(3000)
FOOTER = " ".join(f"footer{n}" for n in range(30))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    root = tmp_path_factory.mktemp("kinds")
    folder = root / "texts"
    folder.mkdir()
    glued = [f"{line} {FOOTER}" if n % 50 == 0 else line for n, line in enumerate(LINES)]
    (folder / "large.txt").write_text("\n".join(glued + LINES[:500]))
    prose = [" ".join(LINES[start : start + 10]) + "." for start in range(0, 2000, 10)]
    (folder / "wrapped.txt").write_text("\n\n".join(map(textwrap.fill, prose)))
    (folder / "copy.txt.gz").write_bytes(gzip.compress((folder / "large.txt").read_bytes()))
    (folder / "page.html").write_text(f"<html><body><p>{prose[0]}</p></body></html>")
    records = [json.dumps({"year": 1800 + n, "text": x}) for n, x in enumerate(LINES[:200])]
    (folder / "wiki_00").write_text("\n".join(records))
    (folder / "Thumbs.db").write_bytes(b"\0")
    with tarfile.open(root / "all.tar", "w") as archive:
        archive.add(folder / "wiki_00", "wiki_00")
    (root / "baskets.txt").write_text("\n".join(line.replace(" ", ",") for line in LINES))
    (root / "log.csv").write_text(
        "user,item\n" + "".join(f"{n % 9},i{n % 31}\n" for n in range(99))
    )
    (root / "about.csv").write_text("file,kind\nlarge.txt,lines\nwrapped.txt,prose\n")
    ws.encode(folder).save(root / "saved.safetensors")
    return root


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["texts", "all.tar"], {}),
        (["saved.safetensors", "all.tar"], {"where": "year>1900 or file=large.txt"}),
        (["saved.safetensors"], {"paragraphs": False}),
        (
            ["texts/large.txt", "texts/wrapped.txt"],
            {"metadata": "about.csv", "where": "kind=prose"},
        ),
        (["baskets.txt"], {"separator": ","}),
        (["log.csv"], {"group_by": "user"}),
    ],
)
def test_workers_read_what_one_process_does(client, files, monkeypatch, names, options):
    monkeypatch.chdir(files)
    found = []
    for cluster in (client, None):
        with opened_corpus(names, cluster, options) as read:
            corpus, here = without_repeats(read), LocalWorkers()
            blocks = list(corpus.blocks())
        lines = token_lines(corpus.with_blocks([here.share(block) for block in blocks], here))
        found.append((lines, corpus.account, corpus.unordered, corpus.tokenizer))
    assert found[0] == found[1]
