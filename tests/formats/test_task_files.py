"""CoNLL and labelled text, as people bring them."""

import gzip
import json
import shutil
import tarfile

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from wordspectra.errors import WordspectraError, WordspectraWarning
from wordspectra.formats.sets.conll import Sentence, read_conll
from wordspectra.formats.sets.entity_tags import iob2_tags, mentions_of
from wordspectra.formats.sets.labelled import read_labelled

TOKENS = ["New", "York", "Paris", "#", "O", "Zoë"]
SENTENCE = Sentence(TOKENS, [(0, 2, "LOC"), (2, 3, "LOC"), (5, 6, "PER")])
SCHEMES = {
    "iob1": "I-LOC I-LOC B-LOC O O I-PER",
    "iob2": "B-LOC I-LOC B-LOC O O B-PER",
    "iobes": "B-LOC E-LOC S-LOC O O S-PER",
    "bilou": "B-LOC L-LOC U-LOC O O U-PER",
    "underscores": "B_LOC I_LOC B_LOC O O B_PER",
    "suffixes": "LOC-B LOC-I LOC-B O O PER-B",
    "small letters": "b-LOC i-LOC b-LOC O O b-PER",
    "inner entities after a bar": "B-LOC I-LOC|B-ORG B-LOC O O B-PER",
}
PAIRS = [("dull, and 'long'", "neg"), ("not my café", "neg"), ("it was so so", "ok")]
PAIRS += [("just fine; really", "ok"), ("a fine film", "pos"), ("I loved it", "pos")]


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode())
    return folder / name


def conll(layout="{token} {tag}", scheme="iob2"):
    rows = enumerate(zip(TOKENS, SCHEMES[scheme].split(), strict=True), 1)
    return "".join(layout.format(n=n, token=token, tag=tag) + "\n" for n, (token, tag) in rows)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize(
    "layout", ["{token}\t{tag}", "{token} NNP I-NP {tag} ", "{n}\t{token}\t{tag}\t_"]
)
def test_conll_schemes_and_columns(tmp_path, scheme, layout):
    path = write(tmp_path, "a.txt", conll(layout, scheme) + "\t\n" + conll(layout, scheme))
    assert read_conll(path) == [[SENTENCE], [SENTENCE]]


@pytest.mark.parametrize("top", ["", "\ufeff", "Token Tag\n", "# sent_id = 1\n", "\n\n"])
def test_conll_as_saved(tmp_path, top):
    text = top + conll().replace("\n", "\r\n").rstrip()
    assert read_conll(write(tmp_path, "a.txt", text)) == [[SENTENCE]]


def test_conll_documents_and_named_columns(tmp_path):
    block = conll("x {token} O {tag}") + "\n"
    path = write(tmp_path, "a.txt", f"-DOCSTART- -X- O O\n\n{block * 2}-DOCSTART-\n{block}")
    assert read_conll(path, column=2, label_column=4) == [[SENTENCE] * 2, [SENTENCE]]


@pytest.mark.parametrize("top", ["", "Token Tag\n"])
@pytest.mark.parametrize(
    ("tags", "types"),
    [("PER PER O O LOC O", ["PER", "LOC"]), ("B I O O B O", ["ENTITY", "ENTITY"])],
)
def test_conll_tags_without_a_prefix_or_a_type(tmp_path, top, tags, types):
    text = "".join(f"{token} NNP {tag}\n" for token, tag in zip(TOKENS, tags.split(), strict=True))
    mentions = [(0, 2, types[0]), (4, 5, types[1])]
    assert read_conll(write(tmp_path, "a.txt", top + text)) == [[Sentence(TOKENS, mentions)]]


@pytest.mark.parametrize("layout", ["{token}\t{tag}", "{token} {tag}", "{n}\t{token}\tX\t{tag}"])
def test_conll_blank_tokens_are_kept(tmp_path, layout):
    rows = [("Ada", "B-PER"), (" ", "I-PER"), ("King", "I-PER"), ("", "O"), ("\xa0", "O")]
    lines = (layout.format(n=n, token=token, tag=tag) for n, (token, tag) in enumerate(rows, 1))
    assert read_conll(write(tmp_path, "a.txt", "\n".join(lines))) == [
        [Sentence(["Ada", "", "King", "", "\xa0"], [(0, 3, "PER")])]
    ]


def test_conll_tokens_between_tabs_may_hold_spaces(tmp_path):
    path = write(tmp_path, "a.txt", "in\tO\nHà Nội\tB-LOC\n")
    assert read_conll(path) == [[Sentence(["in", "Hà Nội"], [(1, 2, "LOC")])]]


@pytest.mark.parametrize(("inner", "mentions"), [("B-ORG", [(1, 2, "ORG")]), ("O", [])])
def test_conll_nested_entities_give_the_outer_layer_and_say_so(tmp_path, inner, mentions):
    text = conll("{n}\t{token}\t{tag}\tO").replace("I-LOC\tO", f"I-LOC\t{inner}")
    path = write(tmp_path, "a.txt", "#\tnotes\t[2020-01-01]\n" + text)
    with pytest.warns(WordspectraWarning, match="column 3 is read.*label_column"):
        assert read_conll(path) == [[SENTENCE]]
    assert read_conll(path, label_column=4) == [[Sentence(TOKENS, mentions)]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("<!DOCTYPE html><p>Not found", "HTML"),
        ("a\nb\n", "one column"),
        ("the DT\ncat NN\n", "no column of entity tags"),
        (conll() + "Rome LOC\n", "line 7: 'Rome LOC' has no entity tag"),
        ("Rome LOC\n" + conll(), "line 1"),
        ("Ada 1\nwrote 0\nit 0\n", "must be names"),
        ("Ada B-NP 1\nwrote O 0\n", "must be names"),
        ("1 B-PER\n2 O\n", "no words beside its tags"),
    ],
)
def test_conll_refusals(tmp_path, text, message):
    with pytest.raises(WordspectraError, match=message):
        read_conll(write(tmp_path, "a.txt", text))


@given(st.lists(st.sampled_from(["O", *(f"{r}-{k}" for r in "BIES" for k in ("A", "b-c"))])))
def test_entities_are_those_of_seqeval(tags):
    mentions = mentions_of(tags)
    assert mentions == [(start, end + 1, kind) for kind, start, end in get_entities(tags)]
    assert mentions_of(iob2_tags(len(tags), mentions)) == mentions


def test_real_conll_files(shared_data):
    sets = shared_data / "sets"
    for file, tokens, entities in (("conll2003/test", 46_435, 5648), ("wnut17/test", 23_394, 1079)):
        flat = [s for document in read_conll(sets / f"{file}.txt") for s in document]
        assert sum(len(s.tokens) for s in flat) == tokens
        assert sum(len(s.mentions) for s in flat) == entities


@pytest.mark.parametrize(
    ("name", "top", "layout"),
    [
        ("a.tsv", "", "{label}\t{text}"),
        ("a.tsv", "", "{text}\t{label}"),
        ("a.txt", "", "{label}\t{text}"),
        ("a.tsv", "", "{n}\t{label}\t{text}"),
        ("a.csv", "\ufeffid,Review,Sentiment\r\n", '{n},"{text}",{label}\r'),
        ("a.csv", "label;text\n", '{label};"{text}"'),
        ("a.txt", "", "__label__{label} {text}"),
        ("a.train", "\n", "{text} __label__{label}"),
        ("a.txt", "", "{label} {text}"),
        ("a.jsonl", "", '{{"id": {n}, "text": "{text}", "label": "{label}"}}'),
    ],
)
def test_labelled_layouts(tmp_path, name, top, layout):
    lines = (layout.format(n=n, text=text, label=label) for n, (text, label) in enumerate(PAIRS))
    assert read_labelled(write(tmp_path, name, top + "\n".join(lines))) == PAIRS


def test_numeric_labels_are_the_same_in_every_format(tmp_path):
    records = [{"label": 1.0, "text": "so good"}, {"label": 0.0, "text": "so bad"}]
    pl.DataFrame(records).write_parquet(tmp_path / "a.parquet")
    write(tmp_path, "a.jsonl", "\n".join(map(json.dumps, records)))
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"1 so good\n0 so bad\n"))
    write(tmp_path, "export", json.dumps(records))
    shutil.make_archive(tmp_path / "a", "zip", tmp_path, "a.jsonl")
    for name in ("a.parquet", "a.jsonl", "a.txt.gz", "export", "a.zip"):
        assert read_labelled(tmp_path / name) == [("so good", "1"), ("so bad", "0")]


def test_labels_may_hold_spaces(tmp_path):
    path = write(tmp_path, "a.tsv", "so so\tit was not bad at all\nso so\tit will do for now\n")
    assert read_labelled(path) == [
        ("it was not bad at all", "so so"),
        ("it will do for now", "so so"),
    ]


def test_class_folders_and_imdb_archive(tmp_path):
    for number, (text, label) in enumerate(PAIRS):
        write(tmp_path, f"aclImdb/train/{label}/{number}.txt", text + "\n")
    for stray in ("README", "train/urls.txt", "train/unsup/0.txt", "train/pos/.DS_Store"):
        write(tmp_path, f"aclImdb/{stray}", "stray")
    write(tmp_path, "aclImdb/test/pos/0.txt", "other")
    with tarfile.open(tmp_path / "imdb.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "aclImdb", "aclImdb")
    shutil.make_archive(tmp_path / "imdb", "zip", tmp_path, "aclImdb")
    for name in ("aclImdb/train", "aclImdb", "imdb.tar.gz", "imdb.zip"):
        assert read_labelled(tmp_path / name, split="train") == PAIRS
    assert read_labelled(tmp_path / "imdb.tar.gz", split="test") == [("other", "pos")]
    (tmp_path / "cut.tar.gz").write_bytes((tmp_path / "imdb.tar.gz").read_bytes()[:-300])
    with pytest.raises(WordspectraError, match=r"damaged|cut short"):
        read_labelled(tmp_path / "cut.tar.gz", split="train")
    with pytest.raises(WordspectraError, match="such as pos/ and neg/"):
        read_labelled(tmp_path / "aclImdb/train/pos")


def test_a_choice_of_label_columns_is_the_users(tmp_path):
    path = write(tmp_path, "a.csv", "text,stars,shop\nso good,5,a\nso bad,1,a\nvery good,5,b\n")
    with pytest.raises(WordspectraError, match=r"label_column.*stars, shop"):
        read_labelled(path)
    assert [label for _, label in read_labelled(path, label_column="stars")] == ["5", "1", "5"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", " \n", "is empty"),
        ("a.txt", "__label__a x\n__label__a __label__b y\n", "line 2 has 2"),
        ("a.txt", "__label__a x\nnothing\n", "line 2 has 0"),
        ("a.txt", "The cat sat down.\nThe dog ran off.\nIt was late.\n", "has no labels"),
        ("a.csv", "text,label\nso good,pos\nso bad,\n", "record 2.*has no label"),
        ("a.csv", "id,label\n1,pos\n2,neg\n", "no labelled text"),
        ("a.tsv", "0\tso very bad\n1\tso very good\ntotal\t\n", "record 3.*has no text"),
        ("a.txt", "%PDF-1.4", "is a PDF"),
        ("a.tar", "not an archive", "has no labels"),
    ],
)
def test_labelled_refusals(tmp_path, name, text, message):
    with pytest.raises(WordspectraError, match=message):
        read_labelled(write(tmp_path, name, text))
