import unicodedata

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from texts import token_lines

import wordspectra as ws
from wordspectra.corpus.interning import Strings, StringTable
from wordspectra.tokens import Tokenizer


def words_of(text, **options):
    return [word for line in token_lines(ws.encode([text], **options)) for word in line]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The CAT's hat, (don’t) 'quote' it.", ["the", "cat's", "hat", "don't", "quote", "it"]),
        ("café " + unicodedata.normalize("NFD", "Café"), ["café", "café"]),
        ("no\xa0break\u202fspace soft\xadhyphen", ["no", "break", "space", "softhyphen"]),
        ("हिन्दी भाषा। Привет, МИР! ΟΔΟΣ οδος", ["हिन्दी", "भाषा", "привет", "мир", "οδος", "οδος"]),
        ("L’homme qu'il dell'arte", ["l'", "homme", "qu'", "il", "dell'", "arte"]),
        ("İstanbul می\u200cخواهم ❤\ufe0f", ["istanbul", "می\u200cخواهم"]),
    ],
)
def test_words_are_whole_and_spelt_one_way(text, words):
    assert words_of(text) == words


def test_case_and_digits_are_options():
    assert words_of("Year 1984 ١٩", lowercase=False, fold_digits=True) == ["Year", "0000", "00"]


def test_pretokenized_text_is_kept_as_it_is():
    words = ["c++", "usb-c", "SKU_1234", "<unk>", "</s>", "’"]
    assert words_of(" ".join(words), pretokenized=True) == words


def test_a_tokenizer_function_gets_whole_lines(tmp_path):
    (tmp_path / "a.txt").write_text("我爱|New York\n\n你|好", "utf-8")
    for source in (tmp_path / "a.txt", ["我爱|New York\n你|好"]):
        corpus = ws.encode(source, tokenizer=lambda line: line.split("|"))
        assert token_lines(corpus) == [["我爱", "New York"], ["你", "好"]]


TRICKY = st.text(
    st.sampled_from(
        list("aIlsΣσ9_'’ .=<\n\t\xa0\xad\u0301\u0307\u0338\u200d\x1c\0é中яЯ가\u1100\u1161\u11a8")
    )
)


@given(st.one_of(TRICKY, st.text()), st.booleans(), st.booleans(), st.booleans())
@example("x" * 300_000 + " y", True, False, False)
@pytest.mark.filterwarnings("ignore::wordspectra.errors.WordspectraWarning")
def test_the_kernels_agree_with_the_regular_expression(text, lowercase, digits, pretokenized):
    rules = Tokenizer(lowercase, digits, pretokenized)
    text += " end"
    expected = [word for word in rules(text) if len(word.encode()) <= 250]
    options = {"lowercase": lowercase, "fold_digits": digits, "pretokenized": pretokenized}
    assert words_of(text, **options) == expected


@given(st.lists(st.text("ab\0", min_size=1, max_size=20).map(str.encode), max_size=200))
def test_the_string_table_numbers_as_a_dict_does(strings):
    table, expected = StringTable(1), {}
    numbers = table.add(Strings.of(strings))
    assert numbers.tolist() == [expected.setdefault(s, len(expected)) for s in strings]
    longer = [string + b"a" for string in strings]
    assert np.array_equal(table.find(Strings.of(longer)), [expected.get(s, -1) for s in longer])


def test_words_and_line_ends_fall_anywhere_in_the_stretches_that_kernels_scan():
    random = np.random.default_rng(0)
    pieces = ["a", "Bc", "é", "x" * 70 + " ", " ", ", ", "\n"]
    for size in [*range(1, 130), 300_000]:
        text = "a" + "".join(random.choice(pieces, size, p=[0.2, 0.2, 0.1, 0.01, 0.3, 0.1, 0.09]))
        lines = [line.lower().replace(",", " ").split() for line in text.split("\n")]
        assert token_lines(ws.encode([text])) == [line for line in lines if line]
