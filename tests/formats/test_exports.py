"""Each export is read back by the program that it is for, and a failed one harms nothing."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tokenizers
from gensim.models import KeyedVectors, Word2Vec
from model2vec import StaticModel
from tokenizers import models

from wordspectra import Embeddings, WordspectraError, load
from wordspectra.formats.vectors.files import FORMATS
from wordspectra.linalg.norms import unit_rows
from wordspectra.tokens import Tokenizer

TEXT = (
    "L’homme didn't see the CAFE\u0301, ΟΔΟΣ or İstanbul in 1984: c++ usb-c SKU_12 x² hy\xadphen\n"
    "हिन्दी भाषा\xa0Привет qu'il it's [UNK] می\u200cخواهم"
)


@pytest.mark.parametrize(
    ("format", "options"),
    [("word2vec-text", {}), ("word2vec-binary", {"binary": True}), ("glove", {"no_header": True})],
)
def test_gensim_reads_ours_and_we_read_gensim(vectors, tmp_path, format, options):
    vectors.save(tmp_path / "ours", format=format)
    keyed = KeyedVectors.load_word2vec_format(tmp_path / "ours", **options)
    keyed.save_word2vec_format(tmp_path / "theirs", binary="binary" in options)
    for loaded in (Embeddings.from_gensim(keyed), load(tmp_path / "theirs")):
        assert loaded.words == vectors.words and loaded.counts is None
        np.testing.assert_array_equal(loaded.matrix, vectors.matrix)


def test_gensim_objects_keep_counts_and_share_nothing(vectors):
    keyed = vectors.to_gensim()
    back = Embeddings.from_gensim(keyed)
    keyed.unit_normalize_all()
    assert keyed.get_vecattr("paris", "count") == vectors.counts[1]
    assert (back.matrix == vectors.matrix).all() and (back.counts == vectors.counts).all()
    model = Word2Vec([["a"] * 5 + ["b"]], vector_size=3, min_count=1, workers=1)
    assert Embeddings.from_gensim(model).counts.tolist() == [5, 1]


def test_the_manual_has_spacy_find_capitalised_words(vectors, tmp_path, monkeypatch):
    import spacy

    manual = (Path(__file__).parents[2] / "docs" / "from-gensim.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"## spaCy.*?```python(.*?)```", manual, re.DOTALL)[1], {"vectors": vectors})
    np.testing.assert_array_equal(spacy.load("my-pipeline")("Paris")[0].vector, vectors["paris"])


def assert_same_directions(first, second, tolerance=1e-4):
    np.testing.assert_allclose(unit_rows(first), unit_rows(second), atol=tolerance)


@pytest.mark.parametrize(
    "rules",
    [{}, {"lowercase": False}, {"fold_digits": True}, {"pretokenized": True, "lowercase": False}],
)
def test_model2vec_cuts_text_as_we_do(tmp_path, rules):
    tokens = Tokenizer(**rules)(TEXT)
    words = list(dict.fromkeys(tokens))
    matrix = np.random.default_rng(0).standard_normal((len(words), 4))
    vectors = Embeddings(words, matrix, settings={"tokenizer": rules})
    vectors.save(tmp_path / "model", format="model2vec")
    model = StaticModel.from_pretrained(tmp_path / "model")
    assert model.tokenizer.encode(TEXT).tokens == tokens
    texts = [f"{TEXT} unseen", f"{words[1]} " * 600 + f"{words[2]} " * 600]
    assert_same_directions(model.encode(texts), vectors.embed(texts))
    assert not model.embedding[-1].any()


def test_model2vec_keeps_the_case_of_cased_vectors_and_takes_half(vectors, tmp_path):
    vectors.save(tmp_path / "model", format="model2vec", half=True)
    model = StaticModel.from_pretrained(tmp_path / "model")
    assert model.embedding.dtype == np.float16
    assert_same_directions(model.encode(["Apple", "apple"]), vectors.matrix[5:7], 1e-3)


def test_model2vec_cuts_text_for_other_programs_vectors_as_embed_does(tmp_path):
    spaced = "the , . - 's n't did i like it doctor e-mail e mail u.s. u s well known c++ c 3.5"
    words = spaced.split()
    vectors = Embeddings(words, np.random.default_rng(0).standard_normal((len(words), 8)))
    vectors.save(tmp_path / "model", format="model2vec")
    texts = ["I didn't like it.", "the doctor’s E-mail, (U.S.)", "well-known - c++ 3.5, mail"]
    model = StaticModel.from_pretrained(tmp_path / "model")
    assert_same_directions(model.encode(texts), vectors.embed(texts))


def test_our_model2vec_export_loads_as_it_was(vectors, tmp_path):
    settings = {"tokenizer": {"lowercase": False}}
    Embeddings(vectors.vocabulary, vectors.matrix, settings=settings).save(
        tmp_path, format="model2vec"
    )
    loaded = load(tmp_path)
    assert (loaded.words, loaded.settings) == (vectors.words, settings)
    assert (loaded.counts == vectors.counts).all() and len(load(tmp_path, limit=5)) == 5
    np.testing.assert_allclose(loaded.matrix, vectors.matrix, rtol=1e-6)
    (tmp_path / "tokenizer.json").write_text("{")
    with pytest.raises(WordspectraError, match="not a whole model2vec model"):
        load(tmp_path)


@pytest.mark.parametrize(
    "pieces",
    [
        models.WordPiece({"[UNK]": 0, "café": 1, "##s": 2, "tea": 3}),
        models.Unigram([(token, -1) for token in ("[UNK]", "▁café", "s", "▁tea")], 0),
        models.BPE({"[UNK]": 0, "ĠcafÃ©": 1, "s": 2, "Ġtea": 3}, [], unk_token="[UNK]"),
    ],
)
def test_a_model_of_word_pieces_loads_and_is_not_replaced(vectors, tmp_path, pieces):
    table = np.eye(2, dtype=np.float32)
    mapping = np.array([0, 1, 0, 1])
    model = StaticModel(table, tokenizers.Tokenizer(pieces), token_mapping=mapping)
    model.save_pretrained(tmp_path)
    loaded = load(tmp_path)
    assert loaded.words == ["café", "##s", "tea"] and (loaded.matrix == table[mapping[1:]]).all()
    with pytest.raises(WordspectraError, match="not an earlier model2vec export"):
        vectors.save(tmp_path, format="model2vec")


def test_projector_has_a_header_only_above_several_columns(vectors, tmp_path):
    def metadata():
        return (tmp_path / "metadata.tsv").read_text("utf-8").splitlines()

    vectors.save(tmp_path, format="projector")
    assert metadata()[:2] == ["word\tcount", "the\t100010"]
    read = np.loadtxt(tmp_path / "vectors.tsv", np.float32, delimiter="\t")
    np.testing.assert_array_equal(read, vectors.matrix)
    Embeddings(["new york", '"', "=cmd", '"@a"'], np.eye(4)).save(tmp_path, format="projector")
    assert metadata() == ["new york", '"', "'=cmd", '\'"@a"']
    with pytest.raises(WordspectraError, match=r"'\\xa0'"):
        Embeddings(["\xa0"], np.eye(1)).save(tmp_path, format="projector")


def test_outputs_that_cannot_work_are_refused(vectors, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    for name, options, message in [
        ("v.csv", {}, "cannot tell a format"),
        ("v", {"format": "onnx"}, "choose from native"),
        ("v.txt", {"half": True}, "no half precision"),
        ("v.txt", {"quantize": True}, "not quantised"),
        ("v.safetensors", {"half": True, "quantize": True}, "choose one"),
        ("config.json", {"format": "glove"}, "not vectors in that format"),
        ("v.safetensors.gz", {}, "not written as .gz"),
        ("missing/v.bin", {}, "create the folder"),
        (".", {"format": "model2vec"}, "not an earlier model2vec export"),
        ("config.json", {"format": "projector"}, "is a file"),
    ]:
        with pytest.raises(WordspectraError, match=message):
            vectors.save(tmp_path / name, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]


def test_vectors_replace_only_their_own_format_and_never_what_they_came_from(vectors, tmp_path):
    path = tmp_path / "v.bin"
    vectors.save(path)
    load(path).save(path)
    for refused in (
        lambda: vectors.save(path, format="glove"),
        lambda: load(path, limit=9).save(path),
        lambda: load(path).with_matrix(-vectors.matrix, {}).save(path),
    ):
        with pytest.raises(WordspectraError, match="give force"):
            refused()
    load(path, limit=9).save(path, force=True)
    assert len(load(path)) == 9


# A cap on file size stops a write part-way: with an error, as a full disk does, or with a signal.
CAPPED_WRITES = """
import resource, signal, sys
import wordspectra as ws
source, folder, action, *formats = sys.argv[1:]
vectors = ws.load(source)
signal.signal(signal.SIGXFSZ, getattr(signal, action))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
for format in formats:
    try:
        vectors.save(f"{folder}/{format}", format=format)
    except ws.WordspectraError as error:
        print(error)
"""


def test_a_full_disk_or_a_kill_leaves_the_previous_file(native, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def write(action, *formats):
        command = [sys.executable, "-B", "-c", CAPPED_WRITES, native, tmp_path, action, *formats]
        return subprocess.run(command, capture_output=True, text=True)

    for format in FORMATS:
        Embeddings(["old"], np.eye(1)).save(tmp_path / format, format=format)
    before = contents()
    assert write("SIG_IGN", *FORMATS).stdout.count("cannot write") == len(FORMATS)
    assert contents() == before
    for format in FORMATS:
        assert write("SIG_DFL", format).returncode == -signal.SIGXFSZ
    assert before.items() <= contents().items()
