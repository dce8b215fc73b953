"""Encoding a stream of text into shards, and encoding a corpus's own text again."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.origins import Batch, Keep, Origin
from wordspectra.corpus.pieces import DOCUMENT_END, SOFT_LINE_END
from wordspectra.corpus.scanning import encode_shard
from wordspectra.corpus.sharding import shard_batches
from wordspectra.corpus.shards import LINE_END, Shard, ShardSummary, summarize
from wordspectra.formats.text.wrapping import EVERY_LINE, unwrap
from wordspectra.runtime.workers import Workers
from wordspectra.tokens import Tokenizer

_MERGED_TOKENS = 1 << 20


def encode_batches(
    batches: Iterable[Batch], tokenizer: Tokenizer, keep: Keep, workers: Workers
) -> dict[str, Any]:
    """The `shards`, `origins` and `summaries` of a corpus."""
    pairs = workers.split(_encode, ((batch, tokenizer, keep) for batch in shard_batches(batches)))
    shards, origins = [shard for shard, _ in pairs], [origin for _, origin in pairs]
    summaries = list(workers.fetch(summarize, zip(shards)))
    return {"shards": shards, "origins": origins, "summaries": summaries}


def _encode(batch: Batch, tokenizer: Tokenizer, keep: Keep) -> tuple[Shard, Origin]:
    return encode_shard(batch.text, tokenizer, batch.already_cut), Origin.of(batch, keep)


def _batches(corpus: Corpus, shards: slice) -> Iterator[Batch]:
    calls = zip(corpus.origins[shards], corpus.shards[shards], strict=True)
    return corpus.workers.fetch(Origin.batch, calls)


def with_paragraphs(corpus: Corpus, paragraphs: bool) -> Corpus:
    """Join the lines of each paragraph, or part the lines that were joined."""
    soft_ends = 0

    def rewritten() -> Iterator[Batch]:
        nonlocal soft_ends
        held = b""
        for batch in _batches(corpus, slice(None)):
            if paragraphs:
                text, held = _unwrapped(held + batch.text)
            else:
                text = batch.text.replace(SOFT_LINE_END, LINE_END)
            soft_ends += text.count(SOFT_LINE_END)
            yield batch._replace(text=text)

    parts = encode_batches(rewritten(), corpus.tokenizer, corpus.keep, corpus.workers)
    files = len(corpus.sources) if soft_ends else 0
    account = replace(corpus.account, unwrapped_lines=soft_ends, unwrapped_files=files)
    return replace(corpus, **parts, account=account)


def _unwrapped(text: bytes) -> tuple[bytes, bytes]:
    """Gives back the last word too, since how its line ends depends on what comes next."""
    documents = [unwrap(each.decode(), EVERY_LINE).encode() for each in text.split(DOCUMENT_END)]
    last = documents[-1]
    cut = max(last.rstrip().rfind(gap) for gap in (b" ", LINE_END, SOFT_LINE_END)) + 1
    return DOCUMENT_END.join([*documents[:-1], last[:cut]]), last[cut:]


def with_small_shards_merged(corpus: Corpus, seams: set[int]) -> Corpus:
    """So that a corpus that grows a little each day does not become a pile of small shards.

    `seams` are the shards that start a part. Within a part they are as large as they can be.
    """
    parts = {name: list(getattr(corpus, name)) for name in ("shards", "origins", "summaries")}
    for run in reversed(list(_small_runs(corpus.summaries))):
        if seams.isdisjoint(range(run.start + 1, run.stop)):
            continue
        merged = encode_batches(_batches(corpus, run), corpus.tokenizer, "text", corpus.workers)
        for name, values in parts.items():
            values[run] = merged[name]
    return replace(corpus, **parts)  # type: ignore[arg-type]


def _small_runs(summaries: list[ShardSummary]) -> Iterator[slice]:
    """Runs of two or more shards that are alike, and together no larger than one."""
    start = 0
    while start < len(summaries):
        stop, size = start + 1, summaries[start].tokens
        while stop < len(summaries) and summaries[stop].already_cut == summaries[start].already_cut:
            size += summaries[stop].tokens
            if size > _MERGED_TOKENS:
                break
            stop += 1
        if stop > start + 1:
            yield slice(start, stop)
        start = stop
