"""Workers read their own share of the files. The client sees only names, sizes and totals."""

import os
import socket
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import Any, cast

from wordspectra.cluster.workers import DaskWorkers
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.intake import read_text
from wordspectra.corpus.origins import Keep
from wordspectra.corpus.pieces import Input
from wordspectra.corpus.reading import as_asked, finished, is_saved, needed
from wordspectra.corpus.rules import choose_tokenizer
from wordspectra.corpus.sources import as_paths, survey
from wordspectra.corpus.stored import open_corpus
from wordspectra.errors import WordspectraError
from wordspectra.formats.text.remote import is_url
from wordspectra.formats.text.textfile import STANDARD_INPUT, Paths
from wordspectra.options import Options
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.progress import stage
from wordspectra.runtime.threads import blocks
from wordspectra.runtime.workers import LocalWorkers
from wordspectra.tokens import Tokenizer

JOB_BYTES = 1 << 25
_SHARDS_PER_JOB = 4


def encode_on_cluster(text: Any, workers: DaskWorkers, options: Options) -> Corpus:
    """As `read_corpus`, for files that every worker can open under the same name."""
    names = text if isinstance(text, list | tuple) else as_paths(text) or [text]
    if not all(isinstance(name, str | os.PathLike) and name != STANDARD_INPUT for name in names):
        raise WordspectraError(
            "a cluster reads files: save the corpus where its workers can see it"
        )
    if isinstance(table := options.get("metadata"), str | os.PathLike):
        options = cast(Options, {**options, "metadata": _absolute(table)})
    ((inputs, saved),) = workers.fetch(_survey, [(Paths(map(_absolute, names)), options)])
    rules = [corpus.tokenizer for corpus in saved.values()]
    choose_tokenizer(options, rules, False)
    keep = needed("ids", options)
    parts = []
    with stage("Reading", None, "words") as advance:
        for run_is_saved, run in groupby(inputs, is_saved):
            if run_is_saved:
                opened = (_opened(each.name, saved[each.name], options, workers) for each in run)
                parts += [as_asked(corpus, options, keep) for corpus in opened]
                continue
            made = workers.split(_read, [(job, options, rules, keep) for job in _jobs(run)])
            described = workers.fetch(replace, [(handles[0],) for handles in made])
            for corpus, (_, *handles) in zip(described, made, strict=True):
                parts.append(corpus.with_blocks(handles, workers))
        advance(sum(part.word_count for part in parts))
    corpus = finished(parts, inputs, options)
    return replace(corpus, shards=workers.spread(corpus.shards))


def _absolute(name: PathLike) -> str:
    return str(name) if is_url(name) else str(Path(name).expanduser().absolute())


def _survey(paths: Paths, options: Options) -> tuple[list[Input], dict[str, Corpus]]:
    """The inputs, and each saved corpus without its blocks."""
    for path in paths:
        if not Path(path).exists():
            try:
                survey(Paths([path]), options)  # it may be a URL, a pattern or in an archive
            except WordspectraError as error:
                raise WordspectraError(
                    f"the workers cannot see the corpus ({socket.gethostname()} says: {error}): "
                    "put it on storage that they share, under the same path"
                ) from None
    inputs, here = survey(paths, options), LocalWorkers()
    saved = (each.name for each in inputs if is_saved(each))
    return inputs, {name: open_corpus(name, here).with_blocks([], here) for name in saved}


def _opened(path: str, described: Corpus, options: Options, workers: DaskWorkers) -> Corpus:
    spans = blocks(len(described.summaries), _SHARDS_PER_JOB)
    with_text = options.get("paragraphs") is not None
    made = workers.split(_saved_blocks, [(path, span, with_text) for span in spans])
    return described.with_blocks(list(chain.from_iterable(made)), workers)


def _saved_blocks(path: str, span: slice, with_text: bool) -> list[Any]:
    saved = open_corpus(path, LocalWorkers(threads=1))
    found = list(replace(saved, shards=saved.shards[span], origins=saved.origins[span]).blocks())
    if not with_text:
        found[1::2] = [origin._replace(text=origin.text[:0].copy()) for origin in found[1::2]]
    return found


def _jobs(inputs: Iterable[Input]) -> Iterator[tuple[Input, ...]]:
    """Large files are cut up. Small ones go together, so that thousands make a few shards."""
    job: list[Input] = []
    size = 0
    for each in inputs:
        if job and size + max(each.size, 1) > JOB_BYTES:
            yield tuple(job)
            job, size = [], 0
        if each.divisible and each.size > JOB_BYTES:
            count = -(-each.size // JOB_BYTES)
            edges = [each.size * i // count for i in range(count + 1)]
            yield from ((each._replace(span=range(*span)),) for span in pairwise(edges))
        else:
            job.append(each)
            size += max(each.size, 1)
    if job:
        yield tuple(job)


def _read(job: Sequence[Input], options: Options, rules: list[Tokenizer], keep: Keep) -> list[Any]:
    """A corpus without its blocks, and then those."""
    corpus = read_text(job, options, rules, keep, LocalWorkers(threads=1))
    return [corpus.with_blocks([], corpus.workers), *corpus.blocks()]
