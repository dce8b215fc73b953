"""`wordspectra evaluate`."""

from wordspectra.cli.output import show, show_json
from wordspectra.evaluation.defaults import CASE, SETS, TOP, Case, SetKind
from wordspectra.formats.text.textfile import ENCODING


def run(
    *vectors: str,
    on: tuple[str, ...] = SETS,
    kind: SetKind | None = None,
    case: Case = CASE,
    top: int = TOP,
    minmax: bool = False,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Score vectors on word similarity, analogies, synonyms, categories or sentences.

    Parameters
    ----------
    vectors
        Files of vectors. Several are compared on the items that all of them cover.
    on
        A named set, or a file of rated pairs (of words or of sentences), of analogies, of
        synonyms or of categories. Repeat it for more.
    kind
        What the files given to --on hold. By default, the content of each says.
    case
        With ignore, the most frequent form of a word stands for it.
    top
        How many of the most frequent words are used for analogies, and asked for synonyms of
        another stem.
    minmax
        First scale each feature to [-1, 1], as the baseline of Hasan and Curry does.
    encoding
        The encoding of the files given to --on.
    threads
        By default, every core.
    json
        Print JSON.
    """
    from wordspectra.evaluation.scoring import evaluate

    report = evaluate(
        vectors,
        on=on,
        kind=kind,
        case=case,
        top=top,
        minmax=minmax,
        encoding=encoding,
        threads=threads,
    )
    if json:
        show_json(report.to_dict())
    else:
        for line in report.lines():
            show(line)
