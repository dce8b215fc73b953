"""Answering analogies by 3CosAdd and 3CosMul (Levy and Goldberg 2014).

Questions share few words, so one product gives those words' cosines to a block of candidates, and
each question then costs a few operations a candidate, whatever the dimension. No best answer is
needed either: a question is settled as soon as any rival reaches the expected word's score.
"""

import numpy as np

from wordspectra.arrays import Flags, Floats, Ints
from wordspectra.runtime.jit import kernel
from wordspectra.runtime.threads import blocks, ordered_map, single_threaded_blas

_QUESTIONS = 2048
_CANDIDATES = 512
_EPSILON = np.float32(1e-6)  # in the denominator of 3CosMul, as in gensim
_ROUNDING = 4e-7  # a rival this close has tied, and a tie is no answer


def solved(unit: Floats, forms: Ints, questions: Ints, threads: int | None) -> Flags:
    """Whether each rule ranks the expected word first, leaving out the question's own words.

    Args:
        unit: The candidates' unit vectors, shape (candidates, dim).
        forms: A number for each candidate, shared by forms of one word; -1 if in no question.
        questions: The rows of a, b, c and the expected word, shape (questions, 4).

    Returns:
        Shape (questions, 2): 3CosAdd, then 3CosMul.
    """
    rows_of: dict[int, list[int]] = {}
    for row in np.flatnonzero(forms >= 0).tolist():
        rows_of.setdefault(int(forms[row]), []).append(row)

    def solve(group: slice) -> Flags:
        asked = questions[group]
        own_forms = forms[asked]
        to_beat = _expected_scores(unit, asked, [rows_of[f] for f in own_forms[:, 3].tolist()])
        answerable = (own_forms[:, :3] != own_forms[:, 3:]).all(axis=1)
        standing = np.column_stack([answerable, answerable])
        rows, places = np.unique(asked[:, :3], return_inverse=True)
        words = unit[rows]
        for block in blocks(len(unit), _CANDIDATES):
            _eliminate(words @ unit[block].T, forms[block], places, own_forms, to_beat, standing)
        return standing

    with single_threaded_blas():
        results = list(ordered_map(solve, blocks(len(questions), _QUESTIONS), threads))
    return np.concatenate([np.empty((0, 2), np.bool_), *results])


def _expected_scores(unit: Floats, questions: Ints, answers: list[list[int]]) -> Floats:
    """The best score by each rule among the rows that count as each question's answer."""
    sizes = np.array([len(rows) for rows in answers])
    given = unit[questions[:, :3].repeat(sizes, axis=0)]
    a, b, c = np.einsum("qwd,qd->wq", given, unit[np.concatenate(answers)]).astype(np.float64)
    scores = np.column_stack([b + c - a, (1 + b) * (1 + c) / (1 + a + 2 * _EPSILON)])
    best = np.maximum.reduceat(scores, sizes.cumsum() - sizes)
    return (best - _ROUNDING).astype(np.float32)


@kernel
def _eliminate(
    cosines: Floats, forms: Ints, places: Ints, own_forms: Ints, to_beat: Floats, standing: Flags
) -> None:
    """Clear `standing` for each question and rule that a candidate of this block beats."""
    one = np.float32(1)
    shift = one + _EPSILON + _EPSILON
    for question in range(len(places)):
        if not (standing[question, 0] or standing[question, 1]):
            continue
        a = cosines[places[question, 0]]
        b = cosines[places[question, 1]]
        c = cosines[places[question, 2]]
        own = own_forms[question]
        form_a, form_b, form_c, form_d = own[0], own[1], own[2], own[3]
        best_sum, best_product = to_beat[question, 0], to_beat[question, 1]
        sum_beaten = product_beaten = False
        for j in range(len(forms)):
            form = forms[j]
            rival = (form != form_a) & (form != form_b) & (form != form_c) & (form != form_d)
            sum_beaten |= rival & (b[j] + c[j] - a[j] >= best_sum)
            product_beaten |= rival & ((one + b[j]) * (one + c[j]) >= best_product * (shift + a[j]))
        standing[question, 0] &= not sum_beaten
        standing[question, 1] &= not product_beaten
