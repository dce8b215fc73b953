import random
from collections import Counter

import numpy as np
import pytest
from texts import token_lines, topic_lines

import wordspectra as ws
from wordspectra.corpus.repeats import without_repeats

FOOTER = (
    "you are receiving this newsletter because you subscribed on our website and we never share "
    "your address with anyone so to stop these messages follow the link below or write to our "
    "support team who will answer within two working days"
)
BODY = [line for line in dict.fromkeys(topic_lines(600)) if len(line.split()) > 2]


def counted(text, **options):
    return Counter(map(" ".join, token_lines(without_repeats(ws.encode(text, **options)))))


def test_a_long_line_counts_once_and_a_short_one_every_time():
    wrapped = ["you are receiving this newsletter because you subscribed on", "our website"]
    turns = ["ok thanks", "is there anything else i can do for you today"]
    text = "\n".join([*BODY, *[FOOTER, FOOTER.upper() + "!", *wrapped, *turns] * 5])
    once = Counter([*BODY, FOOTER, wrapped[0]])
    assert counted([text], paragraphs=False) == once + Counter([wrapped[1], *turns] * 5)
    assert counted([text], paragraphs=False, keep_repeats=True)[FOOTER] == 10


@pytest.mark.parametrize("size", [300, 1 << 20])
def test_a_copy_of_a_document_goes_with_its_short_lines(shard_bytes, size):
    shard_bytes(size)
    poem, other = "\n".join(BODY[:40]), "\n".join([*BODY[40:60], "yes"])
    texts = [poem, "yes\nno", other, poem, "yes\nno", other + "\nno", poem]
    short = [line for line in other.split("\n") if len(line) < 50 or len(line.split()) < 8]
    expected = Counter([*BODY[:60], "yes", *["yes", "no"] * 2, *short, "no"])
    assert counted(texts, paragraphs=False) == expected


def test_boilerplate_goes_from_lines_that_differ():
    words = FOOTER.split()
    named = [
        " ".join([*words[:6], f"name{n}", *words[6:20], str(n), *words[20:]]) for n in range(9)
    ]
    glued = [f"{line} {FOOTER}" for line in BODY[:9]]
    slots = [slot for n in range(9) for slot in (f"name{n}", str(n))]
    assert counted([*named, *BODY]) == Counter([*BODY, *slots])
    assert counted([*glued, *BODY[9:]]) == Counter(BODY)
    assert counted([*glued[:7], *BODY[7:]]) == Counter([*glued[:7], *BODY[7:]])


def test_sessions_and_text_that_is_all_formula_are_left_whole():
    glued = [f"item{n} {FOOTER}" for n in range(30)]
    assert counted([line.split() for line in glued + BODY]) == Counter(glued + BODY)
    assert counted(glued) == Counter(glued)


def test_order_shards_parts_and_further_copies_leave_no_trace(shard_bytes, monkeypatch):
    monkeypatch.setattr("wordspectra.corpus.repeats.passages._SAMPLE_WORDS", 4000)
    lines = BODY + BODY[::3] + [f"{line} {FOOTER}" for line in BODY[:60]]
    expected = counted(lines)
    assert not any("newsletter" in line for line in expected)
    monkeypatch.setattr("wordspectra.corpus.repeats.copies._PART_ITEMS", 50)
    for seed, size in enumerate([500, 1700, 9000]):
        shard_bytes(size)
        shuffled = random.Random(seed).sample(lines + lines[-30:], len(lines) + 30)
        texts = ["\n".join(shuffled[start : start + 97]) for start in range(0, len(shuffled), 97)]
        assert counted(texts, paragraphs=False, memory="370MB") == expected


def test_choosing_documents_hides_no_copy(shard_bytes):
    shard_bytes(len(FOOTER) + 1)
    assert without_repeats(ws.encode([FOOTER] * 3).subset([False, True, True])).word_count == 41


def test_groups_and_ranks_say_which_copy_stays():
    corpus = ws.encode([f"{FOOTER}\nword{n}" for n in range(4)], paragraphs=False)
    result = without_repeats(corpus, within=np.array([0, 1, 0, 1]), rank=np.array([3, 0, 1, 2]))
    sizes = [result.subset(np.arange(4) == n).word_count for n in range(4)]
    assert sizes == [1, 42, 42, 1]
    assert (result.account.repeated_lines, result.account.repeated_words) == (2, 82)
