"""The map: zooming, finding words on it, and an analogy's labels."""

import re
from itertools import combinations

import pytest
from browsing import expect, expect_in_view, expect_word, state_of, visit


def map_width(page):
    return page.locator(".map g").first.bounding_box()["width"]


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
    page.mouse.move(700, 400)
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


def test_zooming_keeps_the_searched_word_on_both_maps(screen, two, site):
    visit(screen, two, word=site.moved)
    whole = map_width(screen)
    for _ in range(5):
        screen.get_by_label("Zoom in").first.click()
    assert map_width(screen) > 5 * whole
    for surface in screen.get_by_role("application").all():
        surface.scroll_into_view_if_needed()
        expect_in_view(surface.locator(".asked text"))


def test_pointing_at_a_row_finds_its_word(screen, english):
    visit(screen, english.address, word="tea", top=100, zoom="10_0.4_0.4")
    for row in screen.locator("tbody tr").all()[:3]:
        row.locator(".cosine").hover()
        label = screen.locator(".map .lit text")
        expect(label).to_have_text(row.locator(".word").inner_text())
        expect_in_view(label)
    assert state_of(screen)["zoom"] == "10_0.4_0.4"


def test_a_pinch_zooms(page, english):
    page.set_viewport_size({"width": 390, "height": 844})
    visit(page, english.address, word="tea")
    box, session = page.locator(".map").bounding_box(), page.context.new_cdp_session(page)

    def touch(kind, *offsets):
        points = [{"x": 195 + dx, "y": box["y"] + box["height"] / 2 + dx / 2} for dx in offsets]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", -40, 40)
    for spread in range(60, 121, 20):
        touch("touchMove", -spread, spread)
    touch("touchEnd")
    page.wait_for_url(re.compile(r"word=tea&zoom=(3|2\.9\d*|3\.0\d*)_"))


def test_the_four_words_of_an_analogy_always_show(screen, english):
    for first in range(0, 9, 3):
        words = [f"granddaughter{first + n}" for n in range(3)]
        visit(screen, english.address, **dict(zip("abc", words, strict=True)), top=100)
        labels = screen.locator(".map :is(.asked, .answer) text")
        expect(labels).to_have_text([*words, english.vectors.analogy(*words)[0].word])
        for label in labels.all():
            expect_in_view(label)
        for a, b in combinations([label.bounding_box() for label in labels.all()], 2):
            apart = a["x"] + a["width"] <= b["x"] or b["x"] + b["width"] <= a["x"]
            assert apart or abs(a["y"] - b["y"]) >= 14
    fills = screen.eval_on_selector_all(
        ".map text", "all => all.map(e => getComputedStyle(e).fill)"
    )
    assert fills.count(fills[-1]) == 1  # the answer is drawn last, in a colour of its own
