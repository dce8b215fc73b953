"""Synonym lists, category lists and sentence pairs, as people save them."""

import pytest

from wordspectra import WordspectraError, WordspectraWarning
from wordspectra.evaluation.item_sets import CategorySet, SentenceSet, SynonymSet
from wordspectra.evaluation.sets import load_sets
from wordspectra.formats.sets.word_lists import read_synonyms

GROUPS = [("tv", "television set", "telly"), ("sofa", "couch"), ("big", "large", "huge")]
SAME_GROUPS = {
    "solr": "# ours\ntv, television set, telly\n\nsofa, couch\nbig,large , huge",
    "tabs": "tv\ttelevision set\ttelly\nsofa\tcouch\t\nbig\tlarge\thuge\n",
    "titled sheet": 'Ours;;\n;;\ntv;"television set";telly\nsofa;;couch\nbig;large;huge\n',
    "numbered headings": "term1,term2,term3\ntv,television set,telly\nsofa,couch\nbig,large,huge\n",
}
THESAURUS = [(("big",), ("large", "huge", "vast")), (("sofa",), ("couch",))]
SAME_THESAURUS = {
    "spaces": "big\tlarge huge vast\nsofa\tcouch\n",
    "saved as csv": "big,large huge vast\nsofa,couch\n",
    "commas in a cell": 'big,"large, huge, vast"\nsofa,couch\n',
    "title and header": "A thesaurus of ours\nWord\tSynonyms\nbig\tlarge; huge; vast\nsofa\tcouch",
    "running on": "word,synonyms\nbig,large,huge,vast\nsofa,couch\n",
    "other columns": ",word,n,synonyms,note\n0,big,7,large|huge|vast,ok\n1,sofa,3,couch,\n",
}
MEMBERS = {
    "farm animal": ("cow", "pig", "hen", "goat", "guinea fowl"),
    "fruit": ("fig", "pear", "plum", "lime", "date"),
}


def rows(template):
    return "".join(template.format(c=c, w=w) + "\n" for c in MEMBERS for w in MEMBERS[c])


SAME_CATEGORIES = {
    "tabs": rows("{c}\t{w}"),
    "labels typed unevenly": rows("{c}\t{w}").replace("farm animal", "Farm\xa0 Animal", 1),
    "word first": rows("{w},{c}"),
    "unknown headings": "Kategorie;Wort\n(Text);(Text)\n" + rows("{c};{w}"),
    "other columns": "id,word,count,category\n" + rows("1,{w},3,{c}"),
    "a line each": "category,words\n" + "\n".join(",".join([c, *MEMBERS[c]]) for c in MEMBERS),
}
SENTENCES = [('"No," he said to me.', "He told me no, twice."), ("A man is out, in rain.", "Hm")]
SAME_SENTENCES = {
    "tsv with bare quotes": "".join(f"{a}\t{b}\t{n}.5\n" for n, (a, b) in enumerate(SENTENCES)),
    "sick": "pair_ID\tsentence_A\tsentence_B\trelatedness_score\tjudgment\n"
    + "".join(f"7\t{a}\t{b}\t{n}.5\tNEUTRAL\n" for n, (a, b) in enumerate(SENTENCES)),
    "csv": '"""No,"" he said to me.","He told me no, twice.",0.5\n"A man is out, in rain.",Hm,1.5',
}


@pytest.fixture
def write(tmp_path):
    def write(content):
        (path := tmp_path / "list").write_text(content)
        return path

    return write


@pytest.mark.parametrize("name", SAME_GROUPS)
def test_groups(write, name):
    found = load_sets(write(SAME_GROUPS[name]))[0]
    assert (type(found), found.entries) == (SynonymSet, [(group, group) for group in GROUPS])


@pytest.mark.parametrize("name", SAME_THESAURUS)
def test_a_word_and_its_synonyms(write, name):
    assert load_sets(write(SAME_THESAURUS[name]))[0].entries == THESAURUS


def test_solrs_arrows_and_escapes(write):
    assert read_synonyms(write("i pod, i-pod => ipod\nteh=>the\n1\\,000, thousand\n")) == [
        (("i pod", "i-pod"), ("ipod",)),
        (("teh",), ("the",)),
        (("1,000", "thousand"),) * 2,
    ]
    assert read_synonyms(write("usa, united states of america"))[0].words[1].count(" ") == 3


def test_one_phrase_among_the_words_does_not_join_the_synonyms(write):
    content = "".join(f"w{n}\ta b\n" for n in range(9)) + "day bed\tsofa couch"
    assert read_synonyms(write(content))[-1] == (("day bed",), ("sofa", "couch"))
    assert read_synonyms(write("day bed\tsofa\nny\tnew york"))[-1] == (("ny",), ("new york",))


def test_a_line_with_one_entry_is_counted(write):
    with pytest.warns(WordspectraWarning, match="1 line.*line 3"):
        assert len(read_synonyms(write("a, b\nc, d\nsofa couch\n"))) == 2


@pytest.mark.parametrize("name", SAME_CATEGORIES)
def test_categories(write, name):
    (found,) = load_sets(write(SAME_CATEGORIES[name]))
    assert (type(found), [e.words for e in found.entries]) == (CategorySet, [*MEMBERS.values()])


@pytest.mark.parametrize("name", SAME_SENTENCES)
def test_sentences(write, name):
    (found,) = load_sets(write(SAME_SENTENCES[name]))
    assert (type(found), found.items, [*found.ratings]) == (SentenceSet, SENTENCES, [0.5, 1.5])


@pytest.mark.parametrize(
    "content",
    [
        "big\tlarge\nbig\thuge\nsmall\ttiny\nsmall\twee\n",
        "cat,7\ndog,5\n",
        "big large huge\nsofa couch\n",
        "cat,dog,high\nsun,moon,high\ncat,sun,low\ndog,car,low\n",
    ],
)
def test_a_doubtful_list_needs_its_kind(write, content):
    with pytest.raises(WordspectraError, match="kind='synonyms'"):
        load_sets(write(content))
    assert isinstance(load_sets(write(content), kind="synonyms")[0], SynonymSet)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a => b => c\n", "line 1.*one =>"),
        ("category,word\nfruit,fig\n,pear\n", "line 3.*empty"),
        ("category,word\nfruit,fig\nfruit,pear\n", "two categories"),
    ],
)
def test_malformed_lists_name_the_cause(write, content, cause):
    with pytest.raises(WordspectraError, match=cause):
        load_sets(write(content))
