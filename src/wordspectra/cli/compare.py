"""`wordspectra compare`."""

from dataclasses import replace

from wordspectra.analysis import defaults
from wordspectra.cli.options import NONE_GIVEN, CorpusPath, Reading, Resources, corpus_paths
from wordspectra.cli.output import note, on_terminal
from wordspectra.cli.result_options import PRINTED, Results
from wordspectra.errors import WordspectraError, require_at_least


def run(
    *corpus: CorpusPath,
    by: str | None = None,
    bins: str | None = None,
    unit: str | None = None,
    top: int | None = None,
    word: tuple[str, ...] = (),
    vectors: tuple[str, str] | None = None,
    false_discovery_rate: float = defaults.FALSE_DISCOVERY_RATE,
    min_count: int = defaults.MIN_COUNT,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    results: Results = PRINTED,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Rank the words whose use differs most between the groups of a corpus, or two corpora.

    Parameters
    ----------
    corpus
        A corpus as for train, with --by. Or two, each a file, folder, archive, table or saved
        corpus. Or a comparison that was kept with -o NAME.safetensors, which answers at once.
    by
        The column of metadata whose values are the groups.
    bins
        The values of that column at which new groups start, such as 1860,1880,1900.
    unit
        The column whose values are the independent samples, such as author. By default,
        documents are.
    top
        How many words to list. By default a few screens, or all with --json or --output.
    word
        List and draw this word, wherever it ranks, instead. Repeat it for more.
    vectors
        Two files, for the aligned vectors of two groups. explore shows them side by side.
    false_discovery_rate
        The share of the flagged words that may be there by chance.
    min_count
        Compare the words that both sides use this often.
    dim
        The most dimensions that the space has.
    window
        How many words count as context, on each side.
    """
    from wordspectra.analysis.comparison import compare
    from wordspectra.analysis.reports.comparison_file import KIND, is_comparison_name
    from wordspectra.analysis.reports.ranking import Comparison
    from wordspectra.formats.container import stored_kind
    from wordspectra.formats.vectors.files import vectors_kind

    require_at_least(1, top=top)
    paths = corpus_paths(corpus)
    if len(paths) > 2 and by is None:
        raise WordspectraError("name two corpora, or divide these into groups with --by")
    is_whole = is_comparison_name(results.output or "")
    results.check(
        stored_kind(KIND) if is_whole else Comparison.TABLE,
        [*paths, reading.get("metadata")],
        *((path, vectors_kind()) for path in vectors or ()),
    )
    comparison = compare(
        *([paths] if by else [corpus_paths([path]) for path in paths]),
        by=by,
        bins=bins,
        unit=unit,
        min_count=min_count,
        false_discovery_rate=false_discovery_rate,
        dim=dim,
        window=window,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    if is_whole:  # first, so that a mistyped word does not lose the work
        comparison.save(str(results.output), force=results.force)
        note(f"Wrote {results.output}")
        results = replace(results, output=None)
    elif (by or len(paths) > 1) and on_terminal():
        note("To ask about other words at once, keep the result with -o NAME.safetensors")
    if vectors and len(comparison.groups) > 2:
        raise WordspectraError("--vectors is for two groups: choose them with --where or --bins")
    for path, group in zip(vectors or (), comparison.groups, strict=False):
        group.vectors.save(path, force=results.force)
    results.give(comparison.select(word, top=top))
