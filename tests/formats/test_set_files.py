import contextlib
import gzip
import warnings
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordspectra import WordspectraError
from wordspectra.errors import WordspectraWarning
from wordspectra.evaluation.defaults import SetKind
from wordspectra.evaluation.sets import load_sets

PAIRS = [("cat", "dog"), ("café", "tea"), ("nan", "null"), ("sun", "moon")]
RATINGS = [7.35, 6.5, 1.0, 4.25]
QUESTIONS = [("man", "king", "woman", "queen"), ("go", "went", "see", "saw")]


def lines(template, comma=False):
    rows = []
    for index, ((a, b), rating) in enumerate(zip(PAIRS, RATINGS, strict=True)):
        score = f"{rating:g}".replace(".", "," if comma else ".")
        rows.append(template.format(a=a, b=b, s=score, i=index))
    return "\n".join(rows) + "\n"


CLEAN = lines("{a}\t{b}\t{s}")
SAME_PAIRS = {
    "spaces": lines("{a} {b}   {s} "),
    "commas": lines("{a}, {b}, {s}"),
    "semicolons and decimal commas": lines("{a};{b};{s}", comma=True),
    "spaces and decimal commas": lines("{a} {b} {s} 0,5", comma=True),
    "quoted decimal commas": lines('"{a}","{b}","{s}"', comma=True),
    "aligned with tabs": CLEAN.replace("cat\t", "cat\t\t"),
    "one line typed with spaces": CLEAN.replace("sun\tmoon\t", "sun moon "),
    "comments": "# by us\n" + CLEAN.replace("sun", "\n# more, 2, 3\nsun"),
    "header": "Word 1\tWord 2\tHuman (mean)\n" + CLEAN,
    "header in another language": "mot;autre;note\n" + lines("{a};{b};{s}"),
    "header of phrases over spaces": "Word 1 Word 2 Human (mean)\n" + lines("{a} {b} {s}"),
    "title that looks like a pair": "Our ratings 2024\nword1 word2 score\n" + lines("{a} {b} {s}"),
    "spreadsheet": "sep=,\nRatings,,,\n,,,\nw1,w2,score,\n" + lines("{a},{b},{s},") + ",,,\n",
    "simlex": "word1\tword2\tPOS\tSimLex999\tconc(w1)\tSD(SimLex)\n"
    + lines("{a}\t{b}\tN\t{s}\t{i}.5\t1.2"),
    "simverb": lines("{a}\t{b}\tV\t{s}\tNONE"),
    "rare words": lines("{a}\t{b}\t{s}\t7\t{i}"),
    "each rater": "Word 1,Word 2,Human (mean),1,2\n" + lines("{a},{b},{s},9,{i}"),
    "score after other numbers": "word1,word2,count,score\n" + lines("{a},{b},{i},{s}"),
    "pandas index": ",first,second,value\n" + lines("{i},{a},{b},{s}"),
    "R row names": '"word1" "word2" "sim"\n' + lines('"{i}" "{a}" "{b}" {s}'),
    "category first": "pos,word1,word2,score\n" + lines("N,{a},{b},{s}"),
    "headed like a list": "word,synonym,score\n" + lines("{a},{b},{s}"),
    "score first": lines("{s}\t{a}\t{b}"),
    "note over two lines": lines('{a},{b},{s},"one,\ntwo"'),
    "full-width digits": CLEAN.replace("7.35", "７．３５"),
    "lone CR": CLEAN.replace("\n", "\r").rstrip(),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
}
SAME_QUESTIONS = {
    "tabs": "man\tking\twoman\tqueen\r\ngo\twent\tsee\tsaw",
    "letters": "a,b,c,d\nman,king,woman,queen\ngo,went,see,saw\n",
    "title": "Ours;;;\nman;king;woman;queen\n;;;\ngo;went;see;saw\n",
    "columns": ",type,word1,word2,word3,target\n0,x,man,king,woman,queen\n1,x,go,went,see,saw\n",
    "four-word title": "My own analogy set\n: all\nman king woman queen\n# hm\ngo went see saw\n",
    "padded sections": ": all,,,\nman,king,woman,queen\ngo,went,see,saw\n",
}
REFUSED = {
    "": "is empty",
    "# only this\n": "is empty",
    "<!DOCTYPE html><html>a b 1": "HTML",
    "cat dog\nsun moon\n": "two words and a score",
    CLEAN + "a\tb\tn/a\n": "line 5",
    CLEAN + "a\tb\tnan\n": "line 5",
    "cat\tdog\t#DIV/0!\n" + CLEAN: "line 1",
    "w1\tw2\tscore\ncat\tdog\thigh\n" + CLEAN: "line 2",
    CLEAN + "a\t\t3\n": "line 5",
    "cat\tdog\tNA\n" + CLEAN: "line 1",
    "cat\tdog\t\n" + CLEAN: "line 1",
    lines("{a},{b},{s}", comma=True): "line 1.*decimal comma",
    CLEAN + "a\tb\t1,234\n": "line 5.*thousands",
    "word1,word2,alice,bob\n" + lines("{a},{b},{s},{i}"): "alice, bob",
    lines("{a} {b} {s}") + "new york city 5\n": "line 5",
    lines("{a} {b} {s}") + "apollo 11 rocket 5\n": "line 5",
    ": all\na b c e\nf g h\n": "line 3.*has 3",
    "w x y\nman king woman queen\ngo went see\n": "line 3",
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "my set é"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_sets(path, **options)[0]

    return read


@pytest.mark.parametrize("name", SAME_PAIRS)
def test_pairs_as_people_save_them(read, name):
    found = read(SAME_PAIRS[name])
    assert (found.items, found.ratings.tolist()) == (PAIRS, RATINGS)


@pytest.mark.parametrize("name", SAME_QUESTIONS)
def test_analogies_as_people_save_them(read, name):
    assert read(SAME_QUESTIONS[name]).items == QUESTIONS


@pytest.mark.parametrize("content", REFUSED)
def test_doubtful_files_are_refused_with_the_cause(read, content):
    with pytest.raises(WordspectraError, match=REFUSED[content]):
        read(content)


def test_words_may_be_numbers_phrases_or_marks(read):
    assert read("1001,1002,0.5\n1003,1001,0.25\n").items == [("1001", "1002"), ("1003", "1001")]
    content = 'new york\tlos angeles\t5\n"\t,\t2\n:\t;\t3\nw1\tw2\t4\n'
    assert read(content).items == [
        ("new york", "los angeles"),
        ('"', ","),
        (":", ";"),
        ("w1", "w2"),
    ]


def test_a_hashtag_is_a_comment_unless_quoted(read):
    with pytest.warns(WordspectraWarning, match="line 5"):
        assert len(read(CLEAN + "#love\tlove\t9\n").items) == 4
    assert read(CLEAN + '"#love"\tlove\t9\n').items[-1] == ("#love", "love")


def test_other_encodings_need_the_option(read):
    with pytest.raises(WordspectraError, match=r"line 2.*encoding"):
        read(CLEAN.encode("cp1252"))
    assert read(CLEAN.encode("cp1252"), encoding="cp1252").items == PAIRS


def test_a_misspelt_name_lists_the_names():
    with pytest.raises(WordspectraError, match="simlex999"):
        load_sets("simlex")


@given(
    st.lists(
        st.sampled_from(
            [
                *'\t\n,; ":#|',
                "\n",
                "a",
                "b",
                "1",
                "2.5",
                "word1",
                "word2",
                "w3",
                "score",
                "=>",
                "word",
                "synonyms",
                "class",
            ]
        ),
        max_size=40,
    ),
    st.sampled_from([None, *get_args(SetKind)]),
)
def test_any_text_gives_a_set_or_our_error(tmp_path_factory, pieces, kind):
    path = tmp_path_factory.getbasetemp() / "any.txt"
    path.write_text("".join(pieces))
    with contextlib.suppress(WordspectraError), warnings.catch_warnings(action="ignore"):
        for found in load_sets(path, kind=kind):
            assert {len(item) for item in found.items} in ({1}, {2}, {4})


def test_real_sets_have_their_published_sizes(shared_data):
    sizes = {"ws353": 353, "rg65": 65, "men": 3000, "rw": 2034, "google": 19544, "msr": 8000}
    paths = [shared_data / "sets" / f"{name}.txt" for name in sizes]
    paths.append(shared_data / "formats" / "gensim" / "wordsim353.tsv")
    assert [len(each.items) for each in load_sets(paths)] == [*sizes.values(), 353]
