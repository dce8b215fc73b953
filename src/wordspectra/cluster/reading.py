"""Workers read their own share of the files. The client sees only names, sizes and totals."""

import codecs
import os
import socket
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from wordspectra.cluster.workers import DaskWorkers
from wordspectra.corpus.encoded import Corpus, Source, open_corpus, summarize
from wordspectra.corpus.reading import choose_tokenizer, joined
from wordspectra.corpus.shards import DOCUMENT_END, Shard, encode_shard
from wordspectra.corpus.sources import (
    cut_point,
    file_pieces,
    list_files,
    shard_texts,
)
from wordspectra.errors import WordspectraError
from wordspectra.formats.container import is_container
from wordspectra.formats.text.remote import is_url
from wordspectra.formats.text.tables import is_table
from wordspectra.formats.text.textfile import (
    ENCODING,
    STANDARD_INPUT,
    decode,
    find_codec,
    open_bytes,
    open_stored,
    read_chunks,
)
from wordspectra.options import Options, Words, only
from wordspectra.runtime.progress import stage
from wordspectra.runtime.workers import LocalWorkers
from wordspectra.tokens import Tokenizer

JOB_BYTES = 1 << 25
_PIECE_BYTES = 1 << 20
_SHARDS_PER_JOB = 4


class _Part(NamedTuple):
    """A whole file; or a `span` of a plain file's bytes, or of a saved corpus's shards."""

    path: str
    size: int
    span: range | None = None
    saved_with: Tokenizer | None = None


def encode_on_cluster(text: Any, workers: DaskWorkers, options: Options) -> Corpus:
    """As `encode`, for files that every worker can open under the same name."""
    asked, tokenizer = only(Words, options), options.get("tokenizer")
    encoding, column = options.get("encoding") or ENCODING, options.get("column")
    names = text if isinstance(text, list | tuple) else [text]
    if not all(isinstance(name, str | os.PathLike) and name != STANDARD_INPUT for name in names):
        raise WordspectraError(
            "a cluster reads files: save the corpus where its workers can see it"
        )
    paths = [n if is_url(n) else os.path.abspath(os.path.expanduser(n)) for n in names]  # noqa: PTH100, PTH111
    may_cut = tokenizer is None and column is None and find_codec(encoding).name == "utf-8"
    (parts,) = workers.fetch(_survey, [(paths, may_cut)])
    saved_with = [part.saved_with for part in parts if part.saved_with]
    rules = choose_tokenizer(asked, saved_with, tokenizer is not None)
    reading = {"encoding": encoding, "column": column, "splitter": tokenizer}
    with stage("Reading", None, "words") as advance:
        jobs = [(job, rules, reading) for job in _jobs(parts)]
        shards = workers.spread(list(chain.from_iterable(workers.split(_encode, jobs))))
        summaries = list(workers.fetch(summarize, zip(shards)))
        advance(sum(summary.words for summary in summaries))
    sources = [Source("<cluster>", sum(summary.documents for summary in summaries))]
    corpus = Corpus(rules, shards, summaries, sources, workers, bool(options.get("paragraphs")))
    return joined([corpus], ", ".join(paths[:3]))


def _survey(paths: list[str], may_cut: bool) -> list[_Part]:
    try:
        files = [file for path in paths for file in list_files(path)]
    except WordspectraError as error:
        raise WordspectraError(
            f"the workers cannot see the corpus ({socket.gethostname()} says: {error}): "
            "put it on storage that they share, under the same path"
        ) from None
    return [part for file in files for part in _parts(file, may_cut)]


def _parts(path: str, may_cut: bool) -> list[_Part]:
    if is_container(path):
        saved = open_corpus(path, LocalWorkers())
        spans = _spans(len(saved.shards), _SHARDS_PER_JOB)
        return [_Part(path, JOB_BYTES, span, saved.tokenizer) for span in spans]
    with open_stored(path) as file:
        start, size = file.read(16), file.seek(0, os.SEEK_END)
    if size <= JOB_BYTES or not may_cut or is_table(path) or ".zip" in path.lower():
        return [_Part(path, size)]
    with open_bytes(path) as file:
        compressed = file.read(16) != start
    if compressed or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return [_Part(path, size)]
    next(read_chunks(path))  # refuses what is not text
    return [_Part(path, JOB_BYTES, span) for span in _spans(size, JOB_BYTES)]


def _spans(length: int, most: int) -> list[range]:
    count = -(-length // most)
    return [range(length * i // count, length * (i + 1) // count) for i in range(count)]


def _jobs(parts: list[_Part]) -> Iterator[list[_Part]]:
    """Small files go together, so that thousands of them make a few shards."""
    job: list[_Part] = []
    size = 0
    for part in parts:
        if job and size + max(part.size, 1) > JOB_BYTES:
            yield job
            job, size = [], 0
        job.append(part)
        size += max(part.size, 1)
    if job:
        yield job


def _encode(job: list[_Part], rules: Tokenizer, reading: dict[str, Any]) -> list[Shard]:
    first = job[0]
    if first.saved_with and first.span:
        saved = open_corpus(first.path, LocalWorkers())
        return [saved.shards[number].read() for number in first.span]
    if first.span:
        pieces = _byte_range(first.path, first.span)
    else:
        pieces = (piece for part in job for piece in file_pieces(part.path, **reading))
    already_cut = reading["splitter"] is not None
    return [encode_shard(text, rules, already_cut) for text in shard_texts(pieces, already_cut)]


def _byte_range(path: str, span: range) -> Iterator[bytes]:
    """Each end of the span moves on to where a shard may be cut, as its neighbour's does."""
    with open_stored(path) as file:
        size = file.seek(0, os.SEEK_END)

        def boundary(position: int) -> int:
            file.seek(position)
            while position and (piece := file.read(_PIECE_BYTES)):
                if cut := cut_point(piece, 0, already_cut=False):
                    return position + cut
                position += len(piece)
            return position

        start, end = boundary(span.start), boundary(span.stop)
        file.seek(start)
        pieces = (file.read(min(_PIECE_BYTES, end - at)) for at in range(start, end, _PIECE_BYTES))
        yield from map(str.encode, decode(pieces, f"{path} from byte {start}"))
        if span.stop == size:
            yield DOCUMENT_END
