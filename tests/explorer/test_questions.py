"""The concordance, a word's course and the axis, against the functions behind the commands."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from browsing import (
    copied,
    downloaded_figure,
    downloaded_rows,
    expect,
    expect_in_view,
    expect_word,
    labels_of,
    state_of,
    visit,
)

import wordspectra as ws
from wordspectra.explorer import questions

GROUPING = {"by": "year", "bins": "1880", "unit": "author"}
GROUPS = ["1856-1879", "1880-1903"]


@pytest.fixture(scope="module")
def study(novels):
    return ws.study(novels.corpus, **GROUPING)


def group(page):
    form = page.locator("form:visible")
    form.get_by_label("Group by").select_option("year")
    expect(form.get_by_label("Bins")).to_have_value("1868,1880,1892")
    form.get_by_label("Bins").fill("1880")
    form.get_by_label("Independent units").select_option("author")
    form.get_by_role("button", name="Show").click()


def centres(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(e => e.cx.baseVal.value)")


def test_the_concordance_is_verbatim_and_has_its_metadata(screen, novels):
    passages = ws.concordance(novels.corpus, novels.moved, passages=20).passages
    visit(screen, novels.address, word=novels.moved)
    screen.get_by_role("link", name="Concordance").click()
    expect(screen.locator(".quoted b")).to_have_text([novels.moved.title()] * 20)
    assert screen.locator(".quoted").all_text_contents() == [each.text for each in passages]
    assert any("𝄞" in each.text for each in passages) and any("<i>" in p.text for p in passages)
    facts = screen.locator("tbody tr").first.locator(".value")
    expect(facts).to_have_text(
        [*map(str, list(passages[0].metadata.values())[:2]), passages[0].place]
    )
    for part in (screen.locator(".quoted").first, *facts.all()):
        expect_in_view(part)

    rows = downloaded_rows(screen)
    assert copied(screen) == rows
    assert [row["text"] for row in rows] == [each.text for each in passages]
    assert [row["author"] for row in rows] == [f"'{each.metadata['author']}" for each in passages]
    screen.get_by_role("link", name="100", exact=True).click()
    expect(screen.locator(".quoted")).to_have_count(100)
    screen.keyboard.type(f"/{novels.moved}x\n")
    expect(screen.locator(".notice")).to_contain_text(f"did you mean '{novels.moved}'")
    expect_in_view(screen.locator(".notice"))


def test_a_course_across_groups(screen, novels, study):
    comparison = ws.compare(study)
    course = comparison.course(novels.moved)
    visit(screen, novels.address, word=novels.moved)
    screen.get_by_role("link", name="Course").click()
    group(screen)
    expect(screen.locator("h2")).to_contain_text("differs by more than chance")
    assert state_of(screen) == {"view": "course", "word": novels.moved, **GROUPING}
    expect_in_view(screen.locator(".chart"))
    expect(screen.locator(".measured td.figure")).to_have_text([f"{u.change:.3f}" for u in course])
    expect(screen.locator(".measured td.words")).to_have_text(
        [", ".join(u.neighbors) for u in course]
    )
    before, after = centres(screen, ".chart circle")
    assert after > before + 100
    assert set(GROUPS) <= set(labels_of(downloaded_figure(screen)))
    assert [int(row["count"]) for row in downloaded_rows(screen)] == [use.uses for use in course]

    ranked = screen.locator("td.name a")
    expect(ranked).to_have_text([each.word for each in comparison.words[:20]])
    ranked.nth(15).click()
    expect_word(screen, comparison.words[15].word)
    expect_in_view(screen.locator(".chart"))
    screen.go_back()
    expect_word(screen, novels.moved)
    expect_in_view(ranked.nth(15))
    screen.get_by_role("link", name="Axis").click()
    expect(screen.locator("[name=axis]").get_by_label("Bins")).to_have_value("1880")


def test_an_axis_with_poles_that_can_be_edited(screen, novels, study):
    poles = [", ".join(topic[1:4]) for topic in novels.topics[1:3]]
    words = f"{novels.moved}, {novels.topics[1][5]}"
    positions = ws.axis(study, words, poles=poles).words
    visit(screen, novels.address, view="axis")
    for label, text in zip(
        ("Words to place", "First pole", "Second pole"), (words, *poles), strict=True
    ):
        screen.get_by_label(label).fill(text)
    group(screen)
    expect_in_view(screen.locator(".chart circle").last)
    rows = downloaded_rows(screen)
    assert [(row["word"], row["group"]) for row in rows] == [each[:2] for each in positions]
    assert [float(row["low"]) for row in rows] == pytest.approx([each.low for each in positions])
    assert {novels.moved, *GROUPS} <= set(labels_of(downloaded_figure(screen)))
    early, late, *_ = centres(screen, ".chart .mark")
    assert early < late
    expect(screen.locator("td.name", has_text="minus")).to_have_count(2)

    screen.get_by_label("First pole").fill(poles[1])
    screen.get_by_label("Second pole").fill(poles[0])
    screen.keyboard.press("Enter")
    expect(screen.locator(".measured td.figure")).to_have_text(
        [f"{-p.score:.3f}" for p in positions]
    )


@pytest.mark.filterwarnings("ignore:left out")
def test_an_axis_on_vectors_alone(page, english):
    poles = ["man, king", "woman, tea"]
    visit(
        page, english.address, view="axis", words="cat, zzz", **{"from": poles[0], "to": poles[1]}
    )
    (position,) = ws.axis(english.vectors, "cat", poles=poles).words
    expect(page.locator("td.figure")).to_have_text([f"{position.score:.3f}"])
    expect(page.locator(".notice")).to_contain_text(["zzz", "seeds alone"])
    expect(page.locator("nav a:visible")).to_have_text(["Neighbours", "Analogy", "Axis"])


def test_a_grouping_that_cannot_work_says_why(page, novels, one):
    visit(page, novels.address, view="course", by="year", bins="soon")
    expect(page.locator(".notice")).to_contain_text("must be the numbers at which new groups start")
    visit(page, one, view="course")
    expect(page.locator(".notice")).to_contain_text("nothing to group its documents by")


def test_slow_work_is_done_once(novels, study, monkeypatch):
    calls = []

    def counting(name, function):
        monkeypatch.setattr(
            questions, name, lambda *a, **k: calls.append(name) or function(*a, **k)
        )

    counting("study", lambda *_, **__: study)
    counting("compare", ws.compare)
    asked = questions.Questions("novels", novels.corpus, 5, {})
    words = novels.topics[0][:3]
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda word: asked.course(word, *GROUPING.values()), words))
    assert [answer["course"]["words"][0]["word"] for answer in answers] == words
    assert calls == ["study", "compare"]
