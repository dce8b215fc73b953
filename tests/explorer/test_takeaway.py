"""Copying, downloading and printing."""

import pytest
from browsing import (
    copied,
    downloaded_figure,
    downloaded_rows,
    expect,
    expect_in_view,
    labels_of,
    visit,
)

import wordspectra as ws
from wordspectra.explorer.panels import Panel


def test_a_selected_list_copies_as_rows_of_four_columns(page, one, site):
    visit(page, one, word=site.moved, top=100)
    page.eval_on_selector("tbody", "rows => getSelection().selectAllChildren(rows)")
    page.keyboard.press("ControlOrMeta+c")
    rows = [
        line.split("\t") for line in page.evaluate("navigator.clipboard.readText()").splitlines()
    ]
    assert [row[1] for row in rows] == site.vectors[0].nearest(site.moved, top=100).words
    assert {len(row) for row in rows} == {4}


def test_the_list_is_copied_and_downloaded_with_formulas_as_text(screen, one, site):
    vectors = site.vectors[0]
    neighbors = vectors.nearest(site.odd[0], top=100)
    visit(screen, one, word=site.odd[0], top=100)
    for button in screen.locator(".controls button").all():
        expect_in_view(button)
    rows = downloaded_rows(screen)
    assert copied(screen) == rows
    assert list(rows[0]) == ["rank", "word", "cosine", "uses"]
    assert "=1+1" in neighbors.words
    assert [row["word"] for row in rows] == [w.replace("=1+1", "'=1+1") for w in neighbors.words]
    cosines = [neighbor.similarity for neighbor in neighbors]
    assert [float(row["cosine"]) for row in rows] == pytest.approx(cosines, abs=1e-6)
    assert [int(row["uses"]) for row in rows] == list(vectors.counts[vectors.rows(neighbors.words)])


def test_the_evidence_is_downloaded(page, one, site):
    visit(page, one, word=site.moved, why=site.vectors[0].nearest(site.moved)[0].word)
    expect(page.locator("blockquote").first).to_be_visible()
    rows = downloaded_rows(page.locator("#evidence"))
    assert [row["text"] for row in rows] == page.locator("blockquote p").all_text_contents()


def test_the_map_is_downloaded_dark_on_white_with_words_as_text(page, serve, site):
    words = [*site.odd, "bell\a"]
    with serve(Panel("odd", ws.Embeddings(words, site.vectors[0].matrix[: len(words)]))) as address:
        page.emulate_media(color_scheme="dark")
        visit(page, address, word=words[0])
    figure = downloaded_figure(page)
    assert sorted(labels_of(figure)) == sorted([*site.odd, "bell\ufffd"])
    tags = {node.tag.split("}")[1] for node in figure.iter()}
    assert tags == {"svg", "rect", "g", "path", "circle", "text"}
    assert {label.get("fill") for label in figure.findall(".//{*}text")} == {"rgb(29, 33, 41)"}
    assert len({group.get("transform") for group in figure.findall("{*}g/{*}g")}) == len(words)


def test_printing_shows_every_row(page, novels):
    for state in ({"word": novels.moved, "why": "the"}, {"view": "concordance", "word": "the"}):
        visit(page, novels.address, **state, top=100)
        page.emulate_media(media="print")
        expect(page.locator(".list tbody tr")).to_have_count(100)
        page.evaluate(
            "scrollBy(0, document.querySelector('tbody').getBoundingClientRect().bottom - 400)"
        )
        expect_in_view(page.locator(".list tbody tr").last)
        expect(page.locator(".controls:visible")).to_have_count(0)
