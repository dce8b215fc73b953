"""`wordspectra compare`."""

from pathlib import Path

from wordspectra.analysis import defaults
from wordspectra.cli.options import (
    NONE_GIVEN,
    CorpusPath,
    Reading,
    Resources,
    check_apart,
    corpus_paths,
)
from wordspectra.cli.output import on_terminal, show, show_json
from wordspectra.errors import WordspectraError, require_at_least


def run(
    a: CorpusPath,
    b: CorpusPath,
    /,
    *,
    top: int | None = None,
    word: tuple[str, ...] = (),
    figure: str | None = None,
    vectors: tuple[str, str] | None = None,
    false_discovery_rate: float = defaults.FALSE_DISCOVERY_RATE,
    min_count: int = defaults.MIN_COUNT,
    dim: int = defaults.DIM,
    window: int = defaults.WINDOW,
    json: bool = False,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
) -> None:
    """Rank the words whose use differs most between two corpora.

    Parameters
    ----------
    a
        A file, folder, archive, table or saved corpus; - is standard input.
    b
        The corpus to set against it.
    top
        How many words to list. By default a screenful, or all with --json.
    word
        List this word, wherever it ranks, instead. Repeat it for more.
    figure
        Draw the first word that is listed, to a .png, .svg or .pdf file.
    vectors
        Two files, for the aligned vectors of A and of B. explore shows them side by side.
    false_discovery_rate
        The share of the flagged words that may be there by chance.
    min_count
        Compare the words that each corpus uses this often.
    dim
        The most dimensions that the space has.
    window
        How many words count as context, on each side.
    json
        Print JSON.
    """
    from wordspectra.analysis.comparison import compare
    from wordspectra.analysis.figures import draw_word
    from wordspectra.formats.figures import check_figure
    from wordspectra.formats.vectors.files import check_output

    require_at_least(1, top=top)
    if figure:
        check_figure(figure)
        check_apart(figure, [a, b])
    for path in vectors or ():
        check_output(path)
        check_apart(path, [a, b])
    if vectors and len({Path(path).expanduser().resolve() for path in vectors}) < 2:
        raise WordspectraError("--vectors needs two different files, one for each corpus")

    comparison = compare(
        corpus_paths([a]),
        corpus_paths([b]),
        min_count=min_count,
        false_discovery_rate=false_discovery_rate,
        dim=dim,
        window=window,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    listed = [comparison[each] for each in word] or comparison.words
    for path, side in zip(vectors or (), (comparison.a, comparison.b), strict=False):
        side.vectors.save(path)
    if figure:
        draw_word(comparison, listed[0].word, figure)
    if json:
        show_json(comparison.to_dict(listed[:top]))
    else:
        for line in comparison.lines(listed[: top or len(word) or defaults.ROWS]):
            show(line)
