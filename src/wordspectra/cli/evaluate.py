"""`wordspectra evaluate`."""

from wordspectra.cli.output import show, show_json
from wordspectra.evaluation.defaults import CASE, SETS, TOP, Case
from wordspectra.formats.text.textfile import ENCODING


def run(
    *vectors: str,
    on: tuple[str, ...] = SETS,
    case: Case = CASE,
    top: int = TOP,
    minmax: bool = False,
    encoding: str = ENCODING,
    threads: int | None = None,
    json: bool = False,
) -> None:
    """Score vectors on word similarity and analogies.

    Parameters
    ----------
    vectors
        Files of vectors. Several are compared on the items that all of them cover.
    on
        A named set, or a file of rated pairs or of analogies. Repeat it for more.
    case
        With ignore, the most frequent form of a word stands for it.
    top
        Ask and answer analogies among this many of the most frequent words.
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
        vectors, on=on, case=case, top=top, minmax=minmax, encoding=encoding, threads=threads
    )
    if json:
        show_json(report.to_dict())
    else:
        for line in report.lines():
            show(line)
