import re
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

import wordspectra as ws

expect.set_options(timeout=30_000)  # the first evidence may wait for the compiler


def visit(page, address, **state):
    page.goto(f"{address}?{urlencode(state)}")
    page.wait_for_selector(".panel")


def state_of(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def expect_word(page, word):
    expect(page.locator(".panel h2 bdi").first).to_have_text(word)


def map_width(page):
    return page.locator(".map g").first.bounding_box()["width"]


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
    page.keyboard.type("".join(f"{word}\n" for word in words))
    page.get_by_role("link", name="20", exact=True).click()
    answers = site.vectors[0].analogy(*words, top=20).words
    expect(page.locator("td.word")).to_have_text(answers)
    page.reload()
    expect(page.locator("td.word")).to_have_text(answers)
    expect(page.locator(".panel h2 bdi")).to_have_text([*words, answers[0]])


def test_the_map_zooms_pans_and_is_clicked(page, one, site):
    visit(page, one, word=site.moved, top=20)
    expect(page.locator(".map a[transform]")).to_have_count(21)
    whole, surface = map_width(page), page.get_by_role("application")
    surface.hover()
    page.mouse.wheel(0, -300)
    page.wait_for_url(re.compile("zoom="))
    zoomed = page.url
    assert map_width(page) > 1.5 * whole

    page.mouse.down()
    page.mouse.move(700, 400, steps=3)
    page.mouse.up()
    page.wait_for_url(lambda url: url != zoomed)
    box = page.locator(".map .asked circle").bounding_box()
    page.reload()
    expect(page.locator(".map a[transform]")).to_have_count(21)
    assert page.locator(".map .asked circle").bounding_box() == pytest.approx(box, abs=2)

    surface.press("0")
    assert map_width(page) == pytest.approx(whole)
    surface.press("+")
    assert map_width(page) > 1.2 * whole
    page.get_by_label("Fit the whole map").click()
    label = page.locator(".map .own text:not(.crowded)").first
    word = label.text_content()
    label.click()
    expect_word(page, word)
    assert state_of(page) == {"word": word, "top": "20"}


def test_evidence_opens_and_closes(page, one, site):
    partner = site.vectors[0].nearest(site.moved)[0].word
    options = {"top": 8, "passages": 2, "pretokenized": True}
    contexts = ws.why(site.folder / "a.txt", site.moved, partner, **options).contexts
    visit(page, one, word=site.moved)
    link = page.get_by_label(f"Why {partner}?")
    link.press("Enter")
    expect(page.locator("#evidence h3")).to_have_text([context.word for context in contexts])
    passage, quotation = contexts[0].a.passages[0], page.locator("blockquote").first
    expect(quotation).to_contain_text(" ".join(passage.words))
    expect(quotation.locator("mark")).to_have_text(contexts[0].word)
    expect(quotation.locator("cite")).to_have_text(f"a.txt, line {passage.line}")
    expect(page.locator("#evidence")).to_be_focused()
    assert state_of(page) == {"word": site.moved, "why": partner}
    page.keyboard.press("Escape")
    expect(page.locator("#evidence")).to_be_hidden()
    expect(link).to_be_focused()


def test_two_files_side_by_side(page, two, site):
    lists = [vectors.nearest(site.moved, top=100).words for vectors in site.vectors]
    visit(page, two, word=site.moved, top=100, why="</s>")
    panels = page.locator(".panel").all()
    for panel, own, other in zip(panels, lists, lists[::-1], strict=True):
        expect(panel.locator("td.word")).to_have_text(own)
        ranks = [str(other.index(word) + 1) if word in other else "–" for word in own]
        expect(panel.locator("td.other")).to_have_text(ranks)
    assert panels[0].bounding_box()["y"] == panels[1].bounding_box()["y"]
    expect(page.locator(".corpus").last).to_contain_text("'</s>' does not occur in the corpus")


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


def test_plain_vectors_and_a_server_that_stops(page, explore, site):
    site.vectors[0].save(site.folder / "plain.vec")
    with explore("plain.vec") as address:
        visit(page, address, word=site.moved, why="the")
        expect(page.locator("th")).to_have_text(["#", "Word", "Cosine"])
        expect(page.locator("#evidence")).to_be_hidden()
    page.locator("td.word a").first.click()
    expect(page.get_by_role("alert")).to_contain_text("The explorer has stopped")
