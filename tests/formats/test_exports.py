"""Each export is read back by the program that it is for, and a failed one harms nothing."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors, Word2Vec
from model2vec import StaticModel

from wordspectra import Embeddings, WordspectraError, load
from wordspectra.formats.vectors.files import FORMATS, check_output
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


def test_spacy_init_vectors(vectors, tmp_path):
    import spacy

    vectors.save(tmp_path / "v.txt")
    subprocess.run(
        [
            sys.executable,
            "-m",
            "spacy",
            "init",
            "vectors",
            "xx",
            tmp_path / "v.txt",
            tmp_path / "nlp",
        ],
        check=True,
        capture_output=True,
    )
    vocabulary = spacy.load(tmp_path / "nlp").vocab
    np.testing.assert_array_equal([vocabulary.get_vector(w) for w in vectors.words], vectors.matrix)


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
    np.testing.assert_array_equal(model.encode_as_sequence(f"{TEXT} unseen"), vectors[tokens])
    np.testing.assert_allclose(
        model.encode(f"{words[1]} " * 600 + f"{words[2]} " * 600), matrix[1:3].mean(0), atol=1e-4
    )
    assert not model.embedding[-1].any()


def test_model2vec_keeps_the_case_of_cased_vectors_and_takes_half(vectors, tmp_path):
    vectors.save(tmp_path / "model", format="model2vec", half=True)
    model = StaticModel.from_pretrained(tmp_path / "model")
    assert model.embedding.dtype == np.float16
    np.testing.assert_allclose(model.encode(["Apple", "apple"]), vectors.matrix[5:7], rtol=1e-3)


def test_projector_has_a_header_only_above_several_columns(vectors, tmp_path):
    def metadata():
        return (tmp_path / "metadata.tsv").read_text("utf-8").splitlines()

    vectors.save(tmp_path, format="projector")
    assert metadata()[:2] == ["word\tcount", "the\t100010"]
    read = np.loadtxt(tmp_path / "vectors.tsv", np.float32, delimiter="\t")
    np.testing.assert_array_equal(read, vectors.matrix)
    Embeddings(["new york", '"'], np.eye(2)).save(tmp_path, format="projector")
    assert metadata() == ["new york", '"']
    with pytest.raises(WordspectraError, match=r"'\\xa0'"):
        Embeddings(["\xa0"], np.eye(1)).save(tmp_path, format="projector")


def test_outputs_that_cannot_work_are_refused_first(tmp_path):
    (tmp_path / "config.json").write_text("mine")
    for name, options, message in [
        ("v.csv", {}, "cannot tell a format"),
        ("v", {"format": "onnx"}, "choose from native"),
        ("v.txt", {"half": True}, "no half precision"),
        ("v.safetensors.gz", {}, "not written as .gz"),
        ("missing/v.bin", {}, "create the folder"),
        (".", {"format": "model2vec"}, "not from an earlier export"),
        ("config.json", {"format": "projector"}, "is a file"),
    ]:
        with pytest.raises(WordspectraError, match=message):
            check_output(tmp_path / name, **options)
    assert [path.name for path in tmp_path.iterdir()] == ["config.json"]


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
