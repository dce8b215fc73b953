"""Searching, and the lists."""

import re

import numpy as np
import pytest
from browsing import expect, expect_in_view, expect_word, state_of, visit

import wordspectra as ws
from wordspectra.explorer.panels import Panel


def test_search_by_keyboard(page, one, site):
    vectors = site.vectors[0]
    offered = [word for word in vectors.words if word.startswith("b")][:8]
    visit(page, one)
    page.keyboard.type("B")
    expect(page.locator("[role=option] bdi")).to_have_text(offered)
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    neighbors = vectors.nearest(offered[1], top=40)
    expect(page.locator("td.word")).to_have_text(neighbors.words)
    expect(page.locator("td.cosine")).to_have_text([f"{n.similarity:.3f}" for n in neighbors])
    counts = vectors.counts[vectors.rows(neighbors.words)]
    expect(page.locator("td.count")).to_have_text([f"{count:,}" for count in counts])
    expect(page.get_by_role("listbox")).to_be_hidden()

    for _ in range(20):
        page.keyboard.press("Tab")
        if page.locator("td.word a:focus").count():
            break
    page.keyboard.press("Enter")
    expect_word(page, neighbors[0].word)
    page.keyboard.type(f"/{offered[0]}\n")
    expect_word(page, offered[0])
    page.go_back()
    expect_word(page, neighbors[0].word)
    expect(page.get_by_role("combobox")).to_have_value(neighbors[0].word)


def test_odd_words_stay_text(page, one, site):
    visit(page, one, word=site.odd[-1])
    for word in site.odd:
        exactly = re.compile(f"^{re.escape(word)}$")
        expect(page.locator(".map text").filter(has_text=exactly)).to_have_count(1)
        page.locator("td.word a").filter(has_text=exactly).click()
        expect_word(page, word)
        assert state_of(page) == {"word": word}
        assert page.title() == f"{word} · wordspectra"
    page.get_by_label(f"Why {site.odd[2]}?").click()
    expect(page.locator("#evidence h3").filter(has_text="<script>")).to_have_count(1)
    page.get_by_role("combobox").fill("<")
    expect(page.locator("[role=option] bdi")).to_have_text(["<script>", "</s>"])
    assert page.locator("main :is(script, [onload], s), form :is(script, svg, s)").count() == 0


def test_an_analogy_can_be_bookmarked(page, one, site):
    words = site.vectors[0].words[20:23]
    visit(page, one)
    page.get_by_role("link", name="Analogy").click()
    expect(page.get_by_label("First word")).to_be_focused()
    page.keyboard.type("".join(f"{word}\n" for word in words))
    page.get_by_role("link", name="20", exact=True).click()
    answers = site.vectors[0].analogy(*words, top=20).words
    expect(page.locator("td.word")).to_have_text(answers)
    page.reload()
    expect(page.locator("td.word")).to_have_text(answers)
    expect(page.locator(".panel h2 bdi")).to_have_text([*words, answers[0]])


def test_an_unknown_word_gets_suggestions(page, two, site):
    visit(page, two, word=f"{site.moved}x")
    guessing, refusing = page.locator(".panel").all()
    expect(guessing).to_contain_text("guessed from its spelling")
    expect(guessing.locator("td.word")).to_have_count(40)
    expect(refusing.locator("td.word")).to_have_count(0)
    refusing.get_by_role("link", name=site.moved).click()
    expect(refusing.locator("td.word")).to_have_count(40)
    expect(page.locator(".notice:visible")).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_narrow_window_in_each_scheme(page, two, site, scheme):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": 340, "height": 700})
    analogy = dict(zip("abc", site.odd, strict=False))
    for state in (analogy, {"word": site.odd[2], "why": site.odd[3]}):
        visit(page, two, **state)
        page.wait_for_selector("blockquote" if "why" in state else ".map")
        for selector in ("html", ".panel", ".list"):
            assert page.eval_on_selector(selector, "e => e.scrollWidth <= e.clientWidth"), selector

    def lightness(selector, name):
        color = page.eval_on_selector(selector, f"e => getComputedStyle(e).{name}")
        return sum(map(int, re.findall(r"\d+", color)[:3])) / 765

    paper = lightness(".panel", "backgroundColor")
    assert (paper < 0.5) == (scheme == "dark")
    assert abs(lightness("td.cosine", "color") - paper) > 0.6
    assert abs(lightness(".map .asked text", "fill") - paper) > 0.6


def test_each_word_has_its_rank_in_the_other_file(screen, two, site):
    visit(screen, two, word=site.odd[0])  # which the second file lacks
    expect(screen.locator("td.other")).to_have_count(0)
    beside_odd = next(w for w in site.vectors[0].nearest(site.odd[0]).words if w not in site.odd)
    for word in (beside_odd, site.moved):
        visit(screen, two, word=word)
        lists = [vectors.nearest(word, top=1000).words for vectors in site.vectors]
        for panel, own, other in zip(
            screen.locator(".panel").all(), lists, lists[::-1], strict=True
        ):
            ranks = [str(other.index(w) + 1) if w in other else "absent" for w in own[:40]]
            expect(panel.locator("td.other")).to_have_text(ranks)
        expect_in_view(screen.locator("td.other").first)


def test_capitals_do_not_hide_what_two_lists_share(page, serve):
    angles = np.array([0, 0.1, 0.2, 0.3, 3, 3.1])
    matrix = np.c_[np.cos(angles), np.sin(angles)]
    cased = ws.Embeddings(["Germany", "France", "germany", "Austria", "tea", "france"], matrix)
    lower = ws.Embeddings(["germany", "austria", "france", "tea"], matrix[[0, 1, 2, 4]])
    with serve(Panel("cased", cased), Panel("lower", lower)) as address:
        visit(page, address, word="Germany", top=3)
        expect(page.locator("td.other")).to_have_text(["2", "asked", "1", "3", "1", "4"])
        expect(page.locator(".key.shared").last).to_have_text("2 in both lists")


def test_tab_takes_the_highlighted_completion(page, english):
    visit(page, english.address)
    page.keyboard.type("fran")
    expect(page.locator("[role=option]")).to_have_text(["france", "frank"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Tab")
    expect(page.get_by_role("combobox")).to_have_value("france")
    page.get_by_role("combobox").fill("cat")
    expect(page.locator("[role=option]").first).to_have_text("cat")


def test_the_analogy_that_the_tab_shows_can_be_asked(screen, english):
    visit(screen, english.address)
    tab = screen.get_by_role("link", name="Analogy")
    tab.click()
    screen.get_by_role("button", name="is to?").click()
    answer = english.vectors.analogy("man", "king", "woman")[0].word
    expect(screen.locator("h2 bdi")).to_have_text(["man", "king", "woman", answer])
    expect_in_view(screen.locator("h2"))
    screen.get_by_label("First word").fill("granddaughter1")
    expect_in_view(screen.get_by_role("listbox"))
    screen.get_by_label("Third word").fill("tea")
    tab.click()
    expect(screen.get_by_label("Third word")).to_have_value("tea")
    screen.get_by_role("link", name="Neighbours").click()
    tab.click()
    expect(screen.locator("h2 bdi").last).to_have_text(answer)


def test_a_sum_in_the_search_box_is_an_analogy(page, english):
    sums = {
        "king - man + woman": {"a": "man", "b": "king", "c": "woman"},
        "king+woman-man": {"a": "man", "b": "king", "c": "woman"},
        "new york − e-mail + tea": {"a": "e-mail", "b": "new york", "c": "tea"},
        "c++": {"word": "c++"},
        "a-b-c": {"word": "a-b-c"},
    }
    for text, state in sums.items():
        visit(page, english.address)
        page.keyboard.type(f"{text}\n")
        page.wait_for_url(lambda url: "?" in url)
        assert state_of(page) == state


def test_too_long_a_list_is_cut_and_searching_goes_on(page, english):
    visit(page, english.address, word="tea", top=200)
    expect(page.locator("td.word")).to_have_count(100)
    page.keyboard.type("/king\n")
    expect_word(page, "king")


def test_suggestions_make_sense(page, english):
    def suggested(text):
        visit(page, english.address, word=text)
        expect(page.locator(".notice")).to_contain_text("is not in this vocabulary")
        return page.locator(".notice a").all_inner_texts()

    assert suggested("tea.")[0] == "tea"
    assert suggested("茶") == []
    assert {"new", "york"} <= set(suggested("new york"))


def test_a_mistyped_path_leads_back(screen, english):
    visit(screen, english.address)
    assert screen.goto(f"{screen.url}tea").status == 404
    expect_in_view(screen.get_by_role("alert"))
    screen.get_by_role("link", name="Go to the explorer").click()
    expect(screen.get_by_role("combobox")).to_be_focused()


@pytest.mark.parametrize("width", [320, 375])
def test_no_word_breaks_on_a_small_phone(page, serve, english, width):
    page.set_viewport_size({"width": width, "height": 700})
    with serve(*[Panel("english", english.vectors)] * 2) as address:
        visit(page, address, word="granddaughter100")
        lines = page.eval_on_selector_all(
            "main bdi", "all => all.map(e => e.getClientRects().length)"
        )
        assert set(lines) == {1}
        assert page.eval_on_selector(".list", "e => e.scrollWidth <= e.clientWidth")
