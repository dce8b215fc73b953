"""Documents whose authors have habits, for tests of what is and is not chance."""

import random

import polars as pl
from texts import topic_lines, topic_words

TOPICS = topic_words()
WORDS = [word for topic in TOPICS for word in topic]
SWAPPED = [topic[10 + number] for number, topic in enumerate(TOPICS)]


def swap(lines, words):
    """Exchange the first of `words` with the last, and so on inwards."""
    partner = dict(zip(words, words[::-1], strict=True))
    return [" ".join(partner.get(word, word) for word in line.split()) for line in lines]


def document(seed, habits=(), lines=150):
    return "\n".join(swap(topic_lines(lines, seed), list(habits)))


def habits(seed):
    return random.Random(seed).sample(WORDS, 60)


def library():
    """96 books by 48 authors, from 1800 to 1895. From 1850 on, SWAPPED change places."""
    return pl.DataFrame(
        {
            "year": year,
            "author": f"author {year // 2}",
            "text": document(year, SWAPPED if year >= 1850 else (), lines=110),
        }
        for year in range(1800, 1896)
    )
