"""The address, the pending request and the reader's place stay in step."""

import re

import pytest
from browsing import eventually, expect, expect_in_view, expect_word, state_of, visit

import wordspectra as ws
from wordspectra.explorer.panels import Panel


@pytest.fixture
def partner(site):
    return site.vectors[0].nearest(site.moved)[0].word


def hold(page, route):
    """Keep the page's requests to `route` waiting, in the list that is returned."""
    held = []
    page.route(f"**/api/{route}?*", lambda request: held.append(request))
    return held


def scrolled(page):
    return page.eval_on_selector(".list", "list => list.scrollTop")


def test_evidence_opens_and_closes(page, one, site, partner):
    window = site.vectors[0].settings["window"]["after"]
    options = {"top": 8, "passages": 2, "window": window, "pretokenized": True}
    contexts = ws.why(site.folder / "a.txt", site.moved, partner, **options).contexts
    visit(page, one, word=site.moved)
    link = page.get_by_label(f"Why {partner}?")
    link.press("Enter")
    expect(page.locator("#evidence h3")).to_have_text([context.word for context in contexts])
    passage, quotation = contexts[0].a.passages[0], page.locator("blockquote").first
    expect(quotation.locator("p")).to_have_text(passage.text)
    expect(quotation.locator("b")).to_have_text(site.moved)
    expect(quotation.locator("mark")).to_have_text(contexts[0].word)
    expect(quotation.locator("cite")).to_contain_text(f"a.txt, line {passage.line}")
    expect(page.locator("#evidence")).to_be_focused()
    assert state_of(page) == {"word": site.moved, "why": partner}
    page.keyboard.press("Escape")
    expect(page.locator("#evidence")).to_be_hidden()
    expect(link).to_be_focused()


def test_the_evidence_is_in_view_however_it_is_reached(screen, one, site, partner):
    passage = screen.locator("blockquote").first
    visit(screen, one, word=site.moved, why=partner)
    expect_in_view(passage)
    screen.reload()
    expect_in_view(passage)
    screen.get_by_role("combobox").fill(partner)
    screen.keyboard.press("Enter")
    expect_word(screen, partner)
    expect(screen.locator("#evidence")).to_be_hidden()
    screen.go_back()
    expect_in_view(passage)
    screen.get_by_role("link", name="20", exact=True).click()
    expect(screen.locator("td.word")).to_have_count(20)
    expect_in_view(passage)


def test_back_and_reload_keep_the_place_in_the_list(screen, one, site):
    visit(screen, one, word=site.moved, top=100)
    link = screen.locator("td.word a").nth(70)
    word = link.inner_text()
    link.click()
    expect_word(screen, word)
    assert scrolled(screen) == 0
    expect_in_view(screen.locator(".panel h2"))
    screen.go_back()
    expect_word(screen, site.moved)
    expect_in_view(link)
    expect(link).to_be_focused()
    place = scrolled(screen)
    screen.reload()
    expect_in_view(link)
    assert scrolled(screen) == place > 1000


def test_a_stopped_server_is_reported_where_the_user_looks(screen, serve, novels):
    with serve(novels.panel) as address:
        visit(screen, address, word=novels.moved)
    alert = screen.get_by_role("alert")
    screen.locator(".why a").nth(30).click()
    expect(alert).to_contain_text("The explorer has stopped")
    expect_in_view(alert)
    expect(screen.locator(".waiting")).to_have_count(0)
    screen.locator("td.word a").nth(30).click()
    expect(screen.locator("#evidence")).to_be_hidden()
    expect_in_view(alert)
    expect(screen.locator(".panel")).to_have_count(0)  # they were about another word


def test_a_slow_search_shows_and_a_zoom_cannot_split_it(screen, one, site, partner):
    visit(screen, one, word=site.moved)
    box = screen.locator(".map").bounding_box()
    held = hold(screen, "view")
    screen.locator("td.word a").first.click()
    expect_in_view(screen.get_by_text("Searching…"))
    screen.mouse.move(box["x"] + 100, box["y"] + 100)
    screen.mouse.wheel(0, -300)
    screen.wait_for_timeout(300)
    assert state_of(screen) == {"word": partner}
    eventually(lambda: held, screen).pop().abort()
    screen.unroute("**/api/view?*")
    screen.get_by_role("button", name="Try again").click()
    expect_word(screen, partner)
    assert state_of(screen) == {"word": partner}
    screen.go_back()
    expect_word(screen, site.moved)


def test_a_late_answer_never_shows(page, one, site):
    visit(page, one, word=site.moved)
    page.get_by_label("Zoom in").click()
    page.wait_for_url(re.compile("zoom=1.5"))
    held = hold(page, "view")
    page.locator("td.word a").first.click()
    eventually(lambda: held, page)
    page.go_back()
    eventually(lambda: len(held) == 2, page)
    for request in reversed(held):
        request.continue_()
    expect_word(page, site.moved)
    expect(page.locator(".zoomed")).to_be_visible()


def test_a_double_click_follows_one_word(page, one, site, partner):
    visit(page, one, word=site.moved)
    page.locator("td.word a").first.click()
    expect_word(page, partner)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert state_of(page) == {"word": partner}


def test_a_file_without_a_corpus_offers_no_evidence(screen, serve, novels):
    with serve(Panel("plain", novels.panel.vectors), novels.panel) as address:
        visit(screen, address, word=novels.moved)
        plain, other = screen.locator(".panel").all()
        expect(plain.locator(".why")).to_have_count(0)
        other.locator(".why a").first.click()
        whose = screen.locator("#evidence .source b")
        expect(whose).to_have_text("Bnovels.csv")
        expect_in_view(whose)


def test_closing_the_evidence_returns_to_the_list_that_opened_it(screen, two, site):
    word = site.vectors[1].nearest(site.steady)[0].word
    visit(screen, two, word=site.steady)
    links = screen.get_by_label(f"Why {word}?")
    expect(links).to_have_count(2)
    links.last.click()
    expect(screen.locator("#evidence .source b")).to_have_text(["Aa.txt", "Bb.csv"])
    screen.reload()
    screen.get_by_role("link", name="Close").click()
    expect(links.last).to_be_focused()
    expect_in_view(links.last)
