"""The rows of a count matrix: words, or sequences of words, in a trie."""

from typing import NamedTuple

import numpy as np

from wordspectra.arrays import Array, Ints

LONGEST_SEQUENCE = 15


class Targets(NamedTuple):
    """Node w is word w. The children of node n are first_child[n] : first_child[n + 1].

    Attributes:
        row: The matrix row of each node, or -1 for one that is only the start of others.
        word: The last word of each node. It ascends among the children of a node.
        next_words: Bit (word mod 64) is set for each child, which spares most searches.
    """

    row: Ints
    word: Ints
    first_child: Ints
    next_words: Array

    @classmethod
    def of(cls, sequences: Ints, word_count: int) -> Targets:
        """From (rows, longest) word numbers, padded on the right with -1. No row is repeated."""
        nodes = sequences[:, 0].astype(np.int64)
        levels = [np.empty(0, np.int64)]
        node_count = word_count
        for words in sequences.T[1:]:
            longer = words >= 0
            keys, rank = np.unique(nodes[longer] * word_count + words[longer], return_inverse=True)
            nodes[longer] = node_count + rank
            node_count += len(keys)
            levels.append(keys)
        parents, last_words = np.divmod(np.concatenate(levels), word_count)
        row = np.full(node_count, -1, np.int32)
        row[nodes] = np.arange(len(nodes))
        next_words = np.zeros(node_count, np.uint64)
        np.bitwise_or.at(next_words, parents, np.uint64(1) << (last_words & 63).astype(np.uint64))
        return cls(
            row,
            np.concatenate([np.arange(word_count), last_words]).astype(np.int32),
            (word_count + np.searchsorted(parents, np.arange(node_count + 1))).astype(np.int32),
            next_words,
        )
