"""Reading text into an encoded corpus."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Unpack

from wordspectra.corpus.encoded import Corpus, Source, open_corpus, summarize
from wordspectra.corpus.shards import DOCUMENT_END, LONGEST_WORD_BYTES, encode_shard
from wordspectra.corpus.sources import (
    as_paths,
    file_pieces,
    item_pieces,
    list_files,
    peek_items,
    plain_size,
    shard_texts,
)
from wordspectra.errors import WordspectraError, warn
from wordspectra.formats.container import is_container
from wordspectra.formats.text.textfile import ENCODING
from wordspectra.options import Options, Resources, Text, Words, only, takes_options
from wordspectra.runtime.progress import showing_progress, stage
from wordspectra.runtime.workers import LocalWorkers, Workers
from wordspectra.tokens import Tokenizer

_UNSPACED_PERCENT = 15


@takes_options
def encode(text: Text, *, workers: Workers | None = None, **options: Unpack[Options]) -> Corpus:
    """Read text once, into token ids.

    Args:
        text: A path or a list of paths (files, folders, archives, tables, saved corpora, or "-"
            for standard input); or an iterable of strings or of token lists. To add text to a
            saved corpus, name both.
        workers: Where the work is done, in place of `threads`, `memory` and `scratch`.

    Returns:
        A corpus that can be saved, and given to any function in place of the text.

    Raises:
        WordspectraError: If a file cannot be read as text, or there are no words.

    Example:
        >>> encode(["The cat sat.", "The dog sat."])
        <Corpus of 6 words in 2 documents>
    """
    with showing_progress(options.get("progress", False)):
        corpus = _encoded(text, workers or LocalWorkers(**only(Resources, options)), options)
    return replace(corpus, paragraphs=options.get("paragraphs") or corpus.paragraphs)


def _encoded(text: Text, workers: Workers, options: Options) -> Corpus:
    asked, tokenizer = only(Words, options), options.get("tokenizer")
    encoding, column = options.get("encoding") or ENCODING, options.get("column")
    paths = None if isinstance(text, Corpus) else as_paths(text)
    if isinstance(text, Corpus):
        choose_tokenizer(asked, [text.tokenizer], False)
        return replace(text, workers=workers)
    if paths is None:
        items, tokens = peek_items(text)
        already_cut = tokens or tokenizer is not None
        streams = [("<python>", item_pieces(items, tokens, tokenizer))]
        rules = choose_tokenizer(asked, [], already_cut)
        return joined([_read(streams, None, rules, already_cut, workers)], "the corpus")

    files = [file for path in paths for file in list_files(path)]
    saved = {file: open_corpus(file, workers) for file in files if is_container(file)}
    rules = choose_tokenizer(
        asked, [each.tokenizer for each in saved.values()], tokenizer is not None
    )
    parts = []
    for is_saved, run in groupby(files, saved.__contains__):
        if is_saved:
            parts += [saved[file] for file in run]
            continue
        streams = [
            (file, file_pieces(file, encoding=encoding, column=column, splitter=tokenizer))
            for file in run
        ]
        sizes = [plain_size(file) for file, _ in streams]
        total = None if None in sizes else sum(filter(None, sizes))
        parts.append(_read(streams, total, rules, tokenizer is not None, workers))
    return joined(parts, ", ".join(paths[:3]))


def choose_tokenizer(
    given: dict[str, bool], saved: list[Tokenizer], already_cut: bool
) -> Tokenizer:
    """The rules that were asked for, which must be those of any text that is encoded already."""
    if not saved:
        as_given = already_cut or given.get("pretokenized", False)
        return Tokenizer(**{"lowercase": not as_given, **given, "pretokenized": as_given})
    rules = replace(saved[0], **given)
    for earlier in saved:
        if earlier != rules:
            raise WordspectraError(
                f"a corpus was encoded with {earlier}, and cannot be read with {rules}: "
                "drop the option, or encode the text again"
            )
    return rules


def _read(
    streams: Sequence[tuple[str, Iterator[bytes]]],
    total_bytes: int | None,
    tokenizer: Tokenizer,
    already_cut: bool,
    workers: Workers,
) -> Corpus:
    sources = []

    def pieces(advance: Callable[[float], None]) -> Iterator[bytes]:
        for name, stream in streams:
            documents = 0
            for piece in stream:
                if piece.endswith(DOCUMENT_END):
                    documents += piece.count(DOCUMENT_END)
                advance(len(piece))
                yield piece
            sources.append(Source(name, documents))

    with stage("Reading", total_bytes, "B") as advance:
        texts = shard_texts(pieces(advance), already_cut)
        shards = workers.keep(encode_shard, ((text, tokenizer, already_cut) for text in texts))
    summaries = list(workers.fetch(summarize, [(shard,) for shard in shards]))
    return Corpus(tokenizer, shards, summaries, sources, workers)


def joined(parts: list[Corpus], name: str) -> Corpus:
    """One corpus from several, once it is plain that they hold text that can be trained on."""
    if not any(part.word_count for part in parts):
        skipped = any(summary.skipped for part in parts for summary in part.summaries)
        cause = f"holds no word under {LONGEST_WORD_BYTES} bytes" if skipped else "is empty"
        raise WordspectraError(f"{name} {cause}: there are no words to train on")
    corpus = replace(
        parts[0],
        shards=[shard for part in parts for shard in part.shards],
        summaries=[summary for part in parts for summary in part.summaries],
        sources=[source for part in parts for source in part.sources],
    )
    if any(summary.unspaced_percent >= _UNSPACED_PERCENT for summary in corpus.summaries):
        warn(
            "the text has long runs of Chinese, Japanese or Thai without spaces, and needs "
            "segmenting: pass the result with --pretokenized, or a tokenizer function in Python"
        )
    if skipped_count := sum(summary.skipped for summary in corpus.summaries):
        warn(f"skipped {skipped_count:,} token(s) longer than {LONGEST_WORD_BYTES} bytes")
    return corpus
