import json
import math
import random
from collections import Counter
from pathlib import Path

import pytest
from texts import naive_counts, topic_lines, topic_words

import wordspectra as ws

FIRST, SECOND = topic_words()[0][:2]


def naive_evidence(lines, a, b, window):
    """(context, share, times near a, times near b), best first, from the manual's formula."""
    totals = Counter(word for line in lines for word in line)
    targets = [tuple(a.split()), tuple(b.split())]
    counts = naive_counts(lines, totals, window, window, targets=set(targets))
    scores = dict.fromkeys(totals.keys() - {*targets[0], *targets[1]}, 1)
    for target in targets:
        seen = sum(n for (each, _), n in counts.items() if each == target)
        for word in scores:
            n, chance = counts[target, word], seen * totals[word] / totals.total()
            scores[word] *= math.sqrt(n) * max(math.log((n + 0.5) / (chance + 0.5)), 0) ** 2
    return [
        (word, score / sum(scores.values()), *(counts[target, word] for target in targets))
        for word, score in sorted(scores.items(), key=lambda pair: -pair[1])
    ]


def assert_agrees(evidence, expected):
    assert [(c.word, c.a.times, c.b.times) for c in evidence.contexts] == [
        (word, *times) for word, _, *times in expected[:10]
    ]
    assert [c.share for c in evidence.contexts] == pytest.approx([row[1] for row in expected[:10]])


@pytest.mark.parametrize(("a", "window"), [(FIRST, 8), (FIRST, 1), (f"the {FIRST}", 3)])
def test_contexts_agree_with_plain_counting(a, window, shard_bytes):
    shard_bytes(20_000)
    lines = topic_lines()
    evidence = ws.why(lines, a.upper(), SECOND, window=window)
    assert_agrees(evidence, naive_evidence([line.split() for line in lines], a, SECOND, window))
    assert evidence.a == a.replace(" ", "_")
    assert evidence.count_b == " ".join(lines).split().count(SECOND)


def test_windows_cross_the_edges_of_shards(shard_bytes):
    shard_bytes(500)
    line = " ".join(topic_lines(500))
    evidence = ws.why([line], FIRST, SECOND, passages=1000)
    assert_agrees(evidence, naive_evidence([line.split()], FIRST, SECOND, 6))
    for context in evidence.contexts:
        assert {p.text[slice(*p.context_span)] for p in context.a.passages} == {context.word}


def test_repeated_lines_count_once_as_in_training():
    footer = f"Subscribe now to {FIRST} and {SECOND}, our weekly newsletter, and save money!"
    evidence = ws.why(topic_lines() + [footer] * 200, FIRST, SECOND)
    assert {context.word for context in evidence.contexts} <= set(topic_words()[0])


def test_passages_are_verbatim(tmp_path):
    evidence = ws.why(
        ["“Tea, with SUGAR?”", "Coffee -- and sugar!", "It is late."], "tea", "coffee"
    )
    assert evidence.table()["text"] == ["“Tea, with SUGAR?”", "Coffee -- and sugar!"]
    assert evidence.contexts[0].a.passages[0].marked == "“[Tea], with *SUGAR*?”"
    evidence.plot(tmp_path / "why.svg", title="Two drinks")
    assert "Two drinks" in (tmp_path / "why.svg").read_text(encoding="utf-8")


def test_every_passage_is_where_it_says(tmp_path, shard_bytes):
    shard_bytes(3_000)
    draw = random.Random(0)
    files = {
        "1 long.txt": topic_lines(900, 1),
        "2 é.txt": [draw.choice([line, line, ""]) for line in topic_lines(300, 2)],
        "4.txt": topic_lines(100, 3),
    }
    for name, lines in files.items():
        (tmp_path / name).write_bytes("\r\n".join(lines).encode())
    records = [topic_lines(draw.randint(0, 4), seed) for seed in range(10, 300)]
    rows = (json.dumps({"text": "\n".join(lines)}) for lines in records)
    (tmp_path / "3.jsonl").write_text("\n".join(rows))

    evidence = ws.why(tmp_path, FIRST, SECOND, top=3, passages=10_000)
    sources = set()
    for context in evidence.contexts:
        for word, usage in ((FIRST, context.a), (SECOND, context.b)):
            assert len(usage.passages) == usage.times
            for passage in usage.passages:
                sources.add(name := Path(passage.source).name)
                lines = files[name] if passage.record is None else records[passage.record - 1]
                line, shown = lines[passage.line - 1], passage.text
                assert shown in line
                assert (shown == line) == (passage.cut == (False, False))
                assert shown[slice(*passage.span)] == word
                assert shown[slice(*passage.context_span)] == context.word
    assert sources == {*files, "3.jsonl"}


def test_a_saved_corpus_gives_the_same_on_any_threads(cli, tmp_path):
    text, saved = tmp_path / "text.txt", tmp_path / "corpus.safetensors"
    text.write_text("\n".join(topic_lines()))
    ws.encode(text).save(saved)
    printed = json.loads(cli("why", saved, FIRST, SECOND, "--json", "--threads", 1).stdout)
    assert printed == json.loads(json.dumps(ws.why(text, FIRST, SECOND, threads=3).to_dict()))
    assert {context["word"] for context in printed["contexts"]} <= set(topic_words()[0])


def test_words_stay_text(cli):
    lines = ["<script> \x1b[31m </s>", "c++ \x1b[31m x", "a b c d e f"] * 5
    shown = cli("why", "-", "<script>", "c++", "--pretokenized", stdin="\n".join(lines)).stdout
    assert "[<script>] *\\x1b[31m* </s>" in shown and "\x1b" not in shown
    page = ws.why(lines, "<script>", "c++", pretokenized=True)._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_an_underscore_is_read_as_the_corpus_has_it():
    assert ws.why(["new york is big", "rome is big"], "new_york", "rome").count_a == 1
    assert ws.why(["max_size is big", "max_size", "max size"], "max_size", "big").count_a == 2


@pytest.mark.parametrize(
    ("word", "options", "message"),
    [
        ("cofee", {}, "does not occur in the corpus: did you mean 'coffee'"),
        ("?", {}, "is not a word"),
        ("coffee", {"top": 0}, "top must be at least 1"),
        ("coffee", {"window": 101}, "window must be at most"),
    ],
)
def test_mistakes(word, options, message):
    with pytest.raises(ws.WordspectraError, match=message):
        ws.why(["tea or coffee"], "tea", word, **options)


def test_the_command_needs_a_corpus_and_two_words(cli):
    assert "then two words" in cli("why", "corpus.txt", "tea", fails=True).stderr
    assert "--tpo is not an option" in cli("why", "c.txt", "a", "b", "--tpo", 3, fails=True).stderr
