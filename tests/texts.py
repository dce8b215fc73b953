"""Small corpora that tests make for themselves, and plain ways to look at the results."""

import random
from collections import Counter

import numpy as np

from wordspectra.corpus.shards import FIRST_WORD
from wordspectra.linalg.sparse import LARGE, CountRows

SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]


def topic_words(topics=8, size=40):
    """Made-up words, in lists that share a topic. Spelling says nothing of the topic."""
    draw = random.Random(1)
    words = draw.sample(
        [a + b + c for a in SYLLABLES for b in SYLLABLES for c in "ns"], topics * size
    )
    return [words[i::topics] for i in range(topics)]


def topic_lines(count=3000, seed=0, topics=8, size=40):
    """Lines that each keep to one topic, with words of Zipfian frequency and some filler."""
    draw = random.Random(seed)
    lists = topic_words(topics, size)
    weights = [1 / (rank + 3) for rank in range(size)]
    lines = []
    for _ in range(count):
        words = draw.choices(draw.choice(lists), weights, k=draw.randint(1, 20))
        lines.append(" ".join(draw.choice(["the", "of", w, w, w, w]) for w in words))
    return lines


def token_lines(corpus):
    """The words of an encoded corpus, as a list for each line that has any."""
    lines = [[]]
    for shard in corpus.workers.fetch(lambda shard: shard, [(s,) for s in corpus.shards]):
        data, starts, ends = shard.strings
        for number in shard.ids.tolist():
            if number < FIRST_WORD:
                lines.append([])
            else:
                lines[-1].append(data[starts[number] : ends[number]].tobytes().decode())
    return [line for line in lines if line]


def naive_counts(lines, contexts, before, after, weights=None, targets=None):
    """Counter of (target, context), where a target is a word or a tuple of words."""
    counts = Counter()
    lengths = {len(target) for target in targets} if targets else {1}
    for line in lines:
        for start in range(len(line)):
            for end in (start + length for length in lengths if start + length <= len(line)):
                target = tuple(line[start:end]) if targets else line[start]
                if targets and target not in targets:
                    continue
                for words in (line[max(start - before, 0) : start][::-1], line[end : end + after]):
                    for distance, word in enumerate(words):
                        if word in contexts:
                            counts[target, word] += weights[distance] if weights else 1
    return counts


def count_rows_of(dense):
    """A dense matrix of counts as a block."""
    dense = np.asarray(dense, np.uint64)
    values = dense[dense > 0]
    return CountRows(
        np.append(0, np.cumsum((dense > 0).sum(axis=1))),
        np.nonzero(dense)[1].astype(np.uint16),
        values.clip(max=LARGE).astype(np.uint8),
        np.append(0, np.cumsum((dense >= LARGE).sum(axis=1))),
        values[values >= LARGE],
        dense.sum(axis=1, dtype=float),
    )
