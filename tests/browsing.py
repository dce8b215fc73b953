"""Using the explorer's page in a browser, as its tests do."""

import csv
import io
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree

from playwright.sync_api import expect

expect.set_options(timeout=60_000)  # the first answer from a corpus may wait for the compiler


def visit(page, address, **state):
    """Open the printed address, with a view's parameters added."""
    page.goto(f"{address}&{urlencode(state)}")
    expect(page.locator("#panels")).to_have_attribute("aria-busy", "false")
    page.evaluate("new Promise(requestAnimationFrame)")


def state_of(page):
    return dict(parse_qsl(page.evaluate("location.search.slice(1)")))


def expect_word(page, word):
    expect(page.locator("#panels[aria-busy=false] h2 bdi").first).to_have_text(word)


def expect_in_view(locator):
    expect(locator).to_be_visible()
    expect(locator).to_be_in_viewport(ratio=0.95)


def eventually(look, page):
    """The first true value that `look` gives, while the page goes on working."""
    for _ in range(1000):
        if value := look():
            return value
        page.wait_for_timeout(50)
    raise TimeoutError


def copied(scope):
    """The rows that the first Copy button in `scope` puts on the clipboard."""
    button = scope.get_by_label("Copy the table").first
    button.page.evaluate("navigator.clipboard.writeText('')")
    button.click()
    return rows_of(
        eventually(lambda: button.page.evaluate("navigator.clipboard.readText()"), button.page),
        "\t",
    )


def downloaded(scope, label):
    button = scope.get_by_label(label).first
    with button.page.expect_download() as download:
        button.click()
    return download.value.path().read_text(encoding="utf-8")


def downloaded_rows(scope):
    return rows_of(downloaded(scope, "Download the table as CSV"), ",")


def downloaded_figure(scope):
    return ElementTree.fromstring(downloaded(scope, "Download the figure as SVG"))


def labels_of(figure):
    return [label.text for label in figure.findall(".//{*}text")]


def rows_of(text, separator):
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))
