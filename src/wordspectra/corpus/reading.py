"""Reading anything that users call a corpus. A saved one is opened without loading Numba."""

from dataclasses import replace
from functools import reduce
from itertools import accumulate, chain, groupby
from operator import and_
from pathlib import Path
from typing import Any, Unpack

from wordspectra.corpus.account import Account, log
from wordspectra.corpus.encoded import Corpus
from wordspectra.corpus.origins import Keep
from wordspectra.corpus.pieces import PYTHON, SAVED_CORPUS, Input
from wordspectra.corpus.rules import choose_tokenizer, mixed_baskets, mixed_tokens
from wordspectra.corpus.shards import LONGEST_WORD_BYTES
from wordspectra.corpus.sources import survey
from wordspectra.corpus.stored import open_corpus
from wordspectra.errors import WordspectraError, warn
from wordspectra.options import Options, Resources, Text, only, several, takes_options
from wordspectra.runtime.progress import showing_progress
from wordspectra.runtime.workers import LocalWorkers, Workers

_UNSPACED_PERCENT = 15
_NAMED = 3


@takes_options
def encode(text: Text, *, workers: Workers | None = None, **options: Unpack[Options]) -> Corpus:
    """Read text once, into token ids. The corpus also keeps the text itself, and its metadata.

    Args:
        text: A path or a list of paths (files, folders, archives, tables, saved corpora, or "-"
            for standard input); a data frame; or an iterable of strings or of token lists. To add
            text to a saved corpus, name both.
        workers: Where the work is done, in place of `threads`, `memory` and `scratch`.

    Returns:
        A corpus that can be saved, and given to any function in place of the text. Its `account`
        says what was read.

    Raises:
        WordspectraError: If a file cannot be read as text, or there are no words.

    Example:
        >>> encode(["The cat sat.", "The dog sat."])
        <Corpus of 6 words in 2 documents>
    """
    return read_corpus(text, options, "text", workers)


def read_corpus(
    text: Text, options: Options, keep: Keep = "ids", workers: Workers | None = None
) -> Corpus:
    """As `encode`, with no time or memory spent on what is not to be kept."""
    workers = workers or LocalWorkers(**only(Resources, options))
    keep = needed(keep, options)
    with showing_progress(options.get("progress", False)):
        if isinstance(text, Corpus):
            choose_tokenizer(options, [text.tokenizer], False)
            return _chosen(as_asked(replace(text, workers=workers), options, keep), options)
        inputs = survey(text, options)
        return finished(_parts(inputs, options, keep, workers), inputs, options)


def needed(keep: Keep, options: Options) -> Keep:
    return "metadata" if keep == "ids" and options.get("where") else keep


def is_saved(each: Input) -> bool:
    return each.kind == SAVED_CORPUS and not each.skipped


def _parts(inputs: list[Input], options: Options, keep: Keep, workers: Workers) -> list[Corpus]:
    saved = {each.name: open_corpus(each.name, workers) for each in inputs if is_saved(each)}
    rules = [corpus.tokenizer for corpus in saved.values()]
    choose_tokenizer(options, rules, False)
    parts = []
    for run_is_saved, run in groupby(inputs, is_saved):
        if run_is_saved:
            parts += [as_asked(saved[each.name], options, keep) for each in run]
        else:
            from wordspectra.corpus.intake import read_text

            parts.append(read_text(list(run), options, rules, keep, workers))
    return parts


def as_asked(encoded: Corpus, options: Options, keep: Keep) -> Corpus:
    """Text that is encoded already, with the line ends that `paragraphs` asks for."""
    encoded, paragraphs = replace(encoded, keep=keep), options.get("paragraphs")
    if paragraphs is None or encoded.unordered:
        return encoded
    if not paragraphs and not encoded.account.unwrapped_lines:
        return encoded
    from wordspectra.corpus.encoding import with_paragraphs

    return with_paragraphs(encoded, paragraphs)


def finished(parts: list[Corpus], inputs: list[Input], options: Options) -> Corpus:
    """The corpus that was asked for, from its parts. This gives the account of what was read."""
    name = ", ".join(each.name for each in inputs[:_NAMED]).replace(PYTHON, "the corpus")
    corpus = joined(parts, name or "the corpus")
    if isinstance(table := options.get("metadata"), str | Path) and Path(table).is_file():
        corpus = replace(corpus, mode=corpus.mode & Path(table).stat().st_mode)
    _warn_of_what_was_lost(corpus)
    if corpus.keep == "text" and len(parts) > 1:
        from wordspectra.corpus.encoding import with_small_shards_merged

        seams = accumulate(len(part.shards) for part in parts)
        corpus = with_small_shards_merged(corpus, set(seams))
    corpus = _chosen(corpus, options)
    log.info("%s", corpus.account)
    return corpus


def _chosen(corpus: Corpus, options: Options) -> Corpus:
    if conditions := several(options.get("where")):
        corpus = corpus.where(*conditions)
        if not corpus.word_count:
            raise WordspectraError("the documents that --where chooses hold no words: widen it")
    keep_repeats = options.get("keep_repeats")
    return corpus if keep_repeats is None else replace(corpus, keep_repeats=keep_repeats)


def joined(parts: list[Corpus], name: str) -> Corpus:
    """One corpus from several, once it is plain that they hold words, and were read alike."""
    account = sum((part.account for part in parts), Account())
    with_words = [part for part in parts if part.word_count]
    if not with_words:
        raise WordspectraError(f"{name} {_why_no_words(account)}: there are no words to train on")
    first = with_words[0]
    for part in with_words:
        names = (each.sources[0].name if each.sources else name for each in (first, part))
        if part.unordered != first.unordered:
            raise mixed_baskets(*names)
        if part.tokenizer != first.tokenizer:
            raise mixed_tokens(*names)
    lists: dict[str, Any] = {
        field: list(chain.from_iterable(getattr(part, field) for part in parts))
        for field in ("shards", "origins", "summaries", "sources")
    }
    return replace(
        first,
        **lists,
        account=account,
        keep_repeats=any(part.keep_repeats for part in parts),
        mode=reduce(and_, (part.mode for part in parts)),
    )


def _why_no_words(account: Account) -> str:
    if account.skipped_tokens:
        return f"holds no word under {LONGEST_WORD_BYTES} bytes"
    if account.skipped_files and not account.documents:
        return f"holds only files that are passed over ({', '.join(account.skipped_files)})"
    return "is empty"


def _warn_of_what_was_lost(corpus: Corpus) -> None:
    if any(summary.unspaced_percent >= _UNSPACED_PERCENT for summary in corpus.summaries):
        warn(
            "the text has long runs of Chinese, Japanese or Thai without spaces, and needs "
            "segmenting: pass the result with --pretokenized, or a tokenizer function in Python"
        )
    if skipped := corpus.account.skipped_tokens:
        warn(f"skipped {skipped:,} token(s) longer than {LONGEST_WORD_BYTES} bytes")
