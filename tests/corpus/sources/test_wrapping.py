"""Wrapped prose gives the lines of the same prose unwrapped, and nothing else is ever joined."""

import csv
import random
import textwrap
from itertools import pairwise

import pytest
from texts import SYLLABLES, token_lines

import wordspectra as ws
from wordspectra.corpus.sources import read, survey
from wordspectra.formats.text.margins import find_margin
from wordspectra.formats.text.wrapping import unwrap, unwrap_blocks
from wordspectra.tokens import Tokenizer

DRAW = random.Random(0)
WORDS = ["".join(DRAW.choices(SYLLABLES, k=DRAW.randint(1, 4))) for _ in range(500)]
WORDS += ["well-known", "été", "привет"]


def sentence(fewest=4, most=25):
    words = DRAW.choices(WORDS, k=DRAW.randint(fewest, most))
    return " ".join(w + "," * (DRAW.random() < 0.08) for w in words).strip(",").capitalize() + "."


PARAGRAPHS = [" ".join(sentence() for _ in range(DRAW.randint(1, 6))) for _ in range(80)]
EXPECTED = [Tokenizer()(paragraph) for paragraph in PARAGRAPHS]


def filled(between="\n\n", paragraphs=PARAGRAPHS, **layout):
    return between.join(textwrap.fill(p, **layout) for p in paragraphs) + "\n"


def ragged(paragraph):
    """As a typist or `fmt` does, who may break a line early."""
    lines = [""]
    for word in paragraph.split():
        if len(lines[-1]) + len(word) > DRAW.randint(60, 72):
            lines.append("")
        lines[-1] += f"{word} "
    return "\n".join(map(str.strip, lines))


def hyphenated(paragraph):
    lines = [""]
    for word in paragraph.split():
        room = 60 - len(lines[-1])
        if len(word) > room:
            cut = room if 2 <= room < len(word) - 2 and word[:-1].isalpha() else 0
            lines[-1] += word[:cut] + "-" * bool(cut)
            word = word[cut:]
            lines.append("")
        lines[-1] += f"{word} "
    return "\n".join(map(str.strip, lines))


WRAPPED = {
    "70": filled(),
    "40": filled(width=40),
    "120": filled(width=120),
    "Gutenberg": "* * *\r\n\r\n" + filled().replace("\n", "\r\n"),
    "ragged": "\n\n".join(map(ragged, PARAGRAPHS)),
    "indented": filled("\n", initial_indent="    "),
    "tabs": filled("\n", initial_indent="\t"),
    "block": filled(initial_indent="  ", subsequent_indent="  "),
    "hanging": filled(initial_indent="- ", subsequent_indent="  "),
    "trailing spaces": filled(drop_whitespace=False),
    "quoted mail": filled("\n>\n", initial_indent="> ", subsequent_indent="> "),
    "hyphenated": "\n\n".join(map(hyphenated, PARAGRAPHS)),
    "chopped": "\n\n".join(
        "\n".join(p[i : i + 80] for i in range(0, len(p), 80)) for p in PARAGRAPHS
    ),
    "unpunctuated": filled(paragraphs=[" ".join(words) for words in EXPECTED]),
}


def lines_of(tmp_path, text, **options):
    (tmp_path / "a.txt").write_bytes(text.encode())
    return token_lines(ws.encode(tmp_path / "a.txt", **options))


@pytest.mark.parametrize("name", WRAPPED)
def test_wrapped_prose_gives_its_paragraphs(tmp_path, name):
    assert lines_of(tmp_path, WRAPPED[name]) == EXPECTED


@pytest.mark.parametrize("name", ["70", "indented", "hyphenated", "chopped"])
def test_line_numbers_survive_and_blocks_do_not_matter(name):
    text, margin = WRAPPED[name], find_margin(WRAPPED[name])
    whole = unwrap(text, margin)
    assert whole.count("\r") + whole.count("\n") == text.count("\n")
    assert "".join(unwrap_blocks(text.splitlines(keepends=True), margin)) == whole


def test_with_nothing_between_paragraphs_only_a_full_last_line_runs_on(tmp_path):
    found = lines_of(tmp_path, filled("\n"))
    assert sum(line in EXPECTED for line in found) > 0.7 * len(EXPECTED)
    assert len(found) <= len(EXPECTED)


def session(fewest, most, digits):
    return " ".join(str(DRAW.randrange(*digits)) for _ in range(DRAW.randint(fewest, most)))


ALIKE = [s for s in (sentence(8, 14) for _ in range(2000)) if 60 <= len(s) <= 72]
APART = {
    "sentences": [sentence() for _ in range(300)],
    "short sentences": [sentence(3, 10) for _ in range(300)],
    "sentences of one length": ALIKE,
    "titles": [s[:-1] for s in ALIKE],
    "lower case": [s[:-1].lower().replace(",", "") for s in ALIKE],
    "tokenized": [s[:-1].lower() + " ." for s in ALIKE],
    "snippets": [
        textwrap.shorten(f"{sentence(3, 6)} {sentence(12)}", 70, placeholder="") for _ in ALIKE
    ],
    "log": [f"info: {a[:30]}. {b[:25].lower()}" for a, b in pairwise(ALIKE)],
    "sessions": [session(1, 14, (1, 99999)) for _ in range(300)],
    "sessions of ten": [session(10, 10, (1, 99999)) for _ in range(300)],
    "even sessions": [session(9, 10, (1000, 9999)) for _ in range(300)],
    "sessions in groups": [session(9, 10, (1, 9999)) if n % 6 else "" for n in range(300)],
    "chat": [sentence(1, 12)[:-1].lower() + DRAW.choice(["", "", "? ok", "!"]) for _ in ALIKE],
}


@pytest.mark.parametrize("name", APART)
def test_a_sentence_or_a_session_a_line_is_never_joined(name):
    assert find_margin("\n".join(APART[name])) is None


def test_files_and_records_are_judged_one_by_one(tmp_path):
    texts = [filled(), "\n".join(ALIKE), filled(width=50)]
    expected = [*EXPECTED, *map(Tokenizer(), ALIKE), *EXPECTED]
    (tmp_path / "texts").mkdir()
    for number, text in enumerate(texts):
        (tmp_path / f"texts/{number}.txt").write_text(text, "utf-8")
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    for source in (tmp_path / "texts", tmp_path / "a.csv", texts):
        assert token_lines(ws.encode(source)) == expected
    assert token_lines(ws.encode([textwrap.fill(p) for p in PARAGRAPHS])) == EXPECTED


def test_the_option_overrides_the_judgement(tmp_path):
    assert len(lines_of(tmp_path, filled(), paragraphs=False)) == len(filled().split("\n")) - 80
    assert lines_of(tmp_path, "a b\nc\n \nd e", paragraphs=True) == [["a", "b", "c"], ["d", "e"]]
    assert lines_of(tmp_path, filled(), tokenizer=str.split) == list(map(str.split, PARAGRAPHS))


@pytest.mark.parametrize(
    "text", [filled(), WRAPPED["Gutenberg"], WRAPPED["hyphenated"], "\r\n".join(PARAGRAPHS)]
)
def test_the_spans_of_a_file_add_up_to_it(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    (whole,) = survey(tmp_path / "a.txt", {})
    assert whole.divisible
    edges = [*range(0, whole.size, 333), whole.size]
    parts = [whole._replace(span=range(*span)) for span in pairwise(edges)]
    assert b"".join(p.text for p in read(parts, {})) == b"".join(p.text for p in read([whole], {}))
