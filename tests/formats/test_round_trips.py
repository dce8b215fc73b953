"""Whatever is saved comes back, and no damage to a file gets past our own error."""

import contextlib
import gzip

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from wordspectra import Embeddings, WordspectraError, load
from wordspectra.vectors.spelling import Spelling
from wordspectra.vectors.vocabulary import Vocabulary

FLAT_FORMATS = ["word2vec-text", "word2vec-binary", "glove"]
FLOATS = st.floats(width=32, allow_nan=False, allow_infinity=False)


@st.composite
def embeddings(draw, excluded="", min_size=0):
    letters = st.characters(codec="utf-8", exclude_characters=excluded)
    odd = st.sampled_from(["\ufeffa", "\x85", "\u2028", "\x1c", '"', "#", "1", "nan", "\xa0"])
    words = draw(st.lists(st.text(letters, min_size=min_size) | odd, min_size=1, unique=True))
    shape = len(words), draw(st.integers(1, 5))
    return Embeddings(words, draw(arrays(np.float32, shape, elements=FLOATS)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("round-trips")


def assert_survives(vectors, path, format):
    vectors.save(path, format=format, force=True)
    loaded = load(path)
    assert loaded.words == vectors.words
    assert loaded.matrix.tobytes() == vectors.matrix.tobytes()


@given(embeddings())
def test_native_holds_any_word(folder, vectors):
    assert_survives(vectors, folder / "any", "native")


@pytest.mark.parametrize("format", FLAT_FORMATS)
@given(vectors=embeddings(" \t\n\r\v\f\0", 1))
def test_flat_formats_hold_any_word_without_a_separator(folder, format, vectors):
    assert_survives(vectors, folder / "any", format)


@pytest.mark.parametrize("name", ["v.txt.gz", "v.bin.xz", "v.vec.zst", "V.BIN.bz2"])
def test_compressed_output_is_the_same_each_time(vectors, tmp_path, name):
    assert_survives(vectors, tmp_path / name, None)
    first = (tmp_path / name).read_bytes()
    vectors.save(tmp_path / name)
    assert (tmp_path / name).read_bytes() == first and not first.startswith(b"300 12")


def test_native_keeps_everything(vectors, tmp_path):
    table, mean = np.ones((4, 12), np.float16), np.arange(6.0)[::2]
    whole = Embeddings(
        vectors.vocabulary,
        np.asfortranarray(vectors.matrix),
        settings={"method": "spectra", "tokenizer": {"lowercase": False}},
        spelling=Spelling({"table": table}),
        projection={"mean": mean},
    )
    assert_survives(whole, tmp_path / "v.safetensors", None)
    loaded = load(tmp_path / "v.safetensors", limit=5)
    assert loaded.words == vectors.words[:5] and (loaded.counts == vectors.counts[:5]).all()
    assert loaded.settings == whole.settings and "Paris" not in loaded
    assert (loaded.spelling.arrays["table"] == table).all()
    assert (load(tmp_path / "v.safetensors").projection["mean"] == mean).all()


def test_a_loaded_file_can_be_saved_over_itself(vectors, tmp_path):
    path = tmp_path / "v.safetensors"
    vectors.save(path)
    full_size = path.stat().st_size
    load(path).save(path, half=True)
    assert full_size - path.stat().st_size == pytest.approx(vectors.matrix.nbytes / 2, abs=64)
    assert load(path).matrix.dtype == np.float32
    np.testing.assert_allclose(load(path).matrix, vectors.matrix, rtol=1e-3)
    with pytest.raises(WordspectraError, match="half precision cannot hold 1e"):
        Embeddings(["a"], np.array([[1e6]])).save(path, half=True)


def test_quantised_rows_are_within_half_a_step(vectors, tmp_path):
    matrix = vectors.matrix * np.logspace(-20, 20, len(vectors), dtype=np.float32)[:, None]
    matrix[3] = 0
    Embeddings(vectors.words, matrix).save(tmp_path / "v.safetensors", quantize=True)
    errors = np.abs(load(tmp_path / "v.safetensors").matrix - matrix).max(axis=1)
    assert (errors <= np.abs(matrix).max(axis=1) / 253.9).all()


@pytest.mark.parametrize("format", FLAT_FORMATS)
def test_phrases_are_joined_and_other_white_space_is_refused(tmp_path, format):
    path = tmp_path / "v"
    Embeddings(["new york", "a"], np.eye(2)).save(path, format=format)
    for word in ("a\tb", "a\n", " a", "", "new_york", "\udc80"):
        with pytest.raises(WordspectraError) as raised:
            Embeddings(["new york", word], np.eye(2)).save(path, format=format)
        assert ascii(word) in str(raised.value)
    assert load(path).words == ["new_york", "a"] and list(tmp_path.iterdir()) == [path]


def fasttext_model(path, **options):
    sentences = [["кошка", "sat", "on", "日本語", "a", "😀x"]] * 3
    model = FastText(sentences, vector_size=2, min_count=1, workers=1, epochs=1, **options)
    save_facebook_model(model, str(path))
    return model.wv


@pytest.mark.parametrize(
    "options", [{"bucket": 7}, {"bucket": 5000, "min_n": 1, "max_n": 3}, {"bucket": 0, "max_n": 0}]
)
def test_fasttext_models_agree_with_gensim(tmp_path, options):
    expected = fasttext_model(tmp_path / "model.bin", **options)
    for limit in (None, 2):
        loaded = load(tmp_path / "model.bin", limit=limit)
        assert loaded.words == expected.index_to_key[:limit] and set(loaded.counts) == {3}
        np.testing.assert_allclose(loaded.matrix, expected.vectors[:limit], atol=1e-6)


def test_a_quantised_fasttext_model_is_named(tmp_path):
    words = fasttext_model(tmp_path / "model.ftz", bucket=7).index_to_key
    content = bytearray((tmp_path / "model.ftz").read_bytes())
    content[92 + sum(len(word.encode()) + 10 for word in words)] = 1
    (tmp_path / "model.ftz").write_bytes(content)
    with pytest.raises(WordspectraError, match="quantised fastText"):
        load(tmp_path / "model.ftz")


@pytest.mark.filterwarnings("ignore::wordspectra.errors.WordspectraWarning")
@pytest.mark.parametrize("format", [*FLAT_FORMATS, "fasttext", "gzip"])
def test_damage_at_any_byte_gives_a_result_or_our_error(tmp_path, format):
    path = tmp_path / "v"
    vocabulary = Vocabulary(["ab", "é", "c"], np.array([3, 2, 1]))
    settings = {"tokenizer": {"lowercase": True}}
    small = Embeddings(vocabulary, np.array([[0.5, -1], [2e-9, 3], [0, 0]]), settings=settings)
    if format == "fasttext":
        fasttext_model(path, bucket=3)
    else:
        small.save(path, format="glove" if format == "gzip" else format)
    whole = gzip.compress(path.read_bytes()) if format == "gzip" else path.read_bytes()
    for position, byte in enumerate(whole):
        changes = {0, 32, 57, 255, byte ^ 1}
        altered = [whole[:position] + bytes([new]) + whole[position + 1 :] for new in changes]
        for content in (whole[:position], *altered):
            path.write_bytes(content)
            with contextlib.suppress(WordspectraError):
                loaded = load(path)
                assert len(loaded.words) == len(loaded.matrix)
                assert np.isfinite([cosine for _, cosine in loaded.nearest("AB")]).all()
