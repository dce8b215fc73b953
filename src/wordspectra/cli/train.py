"""`wordspectra train`."""

import time
from typing import Annotated

from cyclopts import Parameter

from wordspectra.cli.options import (
    NONE_GIVEN,
    CorpusPath,
    Reading,
    Resources,
    corpus_paths,
)
from wordspectra.cli.output import Force, note, on_terminal
from wordspectra.training import defaults

_BASES = {"alignment": ("their old vectors", "dropped"), "prior": ("the prior", "unchanged")}


def run(
    *corpus: CorpusPath,
    output: Annotated[str, Parameter(alias="-o")],
    format: str | None = None,
    method: defaults.MethodName = defaults.METHOD,
    dim: int | None = None,
    min_count: int = defaults.MIN_COUNT,
    window: int | None = None,
    two_sided: bool = False,
    contexts: int | None = None,
    exponent: float | None = None,
    spelling: Annotated[bool, Parameter(negative="--no-spelling")] = True,
    sequences: int = 1,
    phrases: bool = False,
    phrase_list: str | None = None,
    align_to: str | None = None,
    prior: str | None = None,
    force: Force = False,
    reading: Reading = NONE_GIVEN,
    resources: Resources = NONE_GIVEN,
    cluster: Annotated[str | None, Parameter(group="Resources")] = None,
) -> None:
    """Make word vectors from text.

    Parameters
    ----------
    corpus
        Files, folders, archives, tables or saved corpora; - is standard input.
    output
        The file to write: .safetensors (native), .txt or .vec (word2vec text), or .bin.
    format
        Another format, as for convert.
    method
        hpca is Hellinger PCA as published, and epca its Euclidean baseline.
    dim
        The length of each vector: 200, or less if there are fewer words than that.
    min_count
        Rarer words get no vector.
    window
        How many words count as context: 6 on each side for spectra, else the next word.
    two_sided
        For hpca and epca, count the words before as well.
    contexts
        How many of the commonest words serve as contexts.
    exponent
        Scale each component by its singular value to this power.
    spelling
        For spectra, learn from character n-grams too, and guess unseen words by them.
    sequences
        Also give vectors to all frequent sequences of up to this many words.
    phrases
        Also give vectors to collocations, such as new_york.
    phrase_list
        Also give vectors to the phrases in this file, one on each line.
    align_to
        Put the result in the coordinates of these earlier vectors, which may be the output.
    prior
        Start from these pretrained vectors: keep all their words, and adapt them to this text.
    cluster
        The address of a Dask scheduler, or local to start one.
    """
    from wordspectra.formats.vectors.files import vectors_kind
    from wordspectra.runtime.outputs import check_outputs

    started = time.perf_counter()
    paths = corpus_paths(corpus)
    inputs = [*paths, phrase_list, prior, reading.get("metadata")]
    check_outputs((output, vectors_kind(format)), inputs=inputs, force=force)

    from wordspectra.runtime.memory import reuse_freed_memory
    from wordspectra.training.pipeline import train

    reuse_freed_memory()
    vectors = train(
        paths,
        method=method,
        dim=dim,
        min_count=min_count,
        window=window,
        two_sided=two_sided,
        contexts=contexts,
        exponent=exponent,
        spelling=spelling,
        sequences=sequences,
        phrases=phrases,
        phrase_list=phrase_list or (),
        align_to=align_to,
        prior=prior,
        cluster=cluster,
        progress=on_terminal(),
        **reading,
        **resources,
    )
    vectors.save(output, format=format, force=force)
    for key, (whose, rest) in _BASES.items():
        if record := vectors.settings.get(key):
            note(
                f"{record['shared']:,} words have a mean cosine of {record['mean_cosine']:.3f} "
                f"with {whose}; {record['new']:,} new, {record[rest]:,} {rest}"
            )
            note("Moved most: " + ", ".join(f"{w} {c:.2f}" for w, c in record["moved_most"]))
    note(
        f"Wrote {output}: {len(vectors):,} vectors of {vectors.dim} dimensions, from "
        f"{vectors.settings['corpus_words']:,} words in {time.perf_counter() - started:.1f} s"
    )
