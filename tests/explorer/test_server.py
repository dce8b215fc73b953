import json
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from queue import Queue
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np
import psutil
import pytest
from browsing import expect, expect_in_view, expect_word, visit
from scipy.spatial.distance import pdist

import wordspectra as ws
from wordspectra.explorer.launch import opened_in_browser
from wordspectra.explorer.panels import Panel
from wordspectra.explorer.server import create_app


def fetch(address, path, **headers):
    """The response and its body. The path is sent as it is written."""
    with closing(HTTPConnection(urlsplit(address).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response, response.read().decode()


def get(address, path, **headers):
    """The status and the body, for a browser that has opened the printed address."""
    welcome, _ = fetch(address, f"/?{urlsplit(address).query}", **headers)
    cookie = welcome.getheader("Set-Cookie", "").split(";")[0]
    response, body = fetch(address, path, Cookie=cookie, **headers)
    return response.status, body


def ask(path, *vectors):
    client = create_app([Panel("name", each) for each in vectors], "secret").test_client()
    client.get("/?token=secret")
    return json.loads(client.get(path).text, parse_constant=pytest.fail)


def places(view):
    return np.array([point["place"] for point in view["points"]])


def test_it_listens_on_loopback_alone(one):
    listening = {
        connection.laddr.ip
        for child in psutil.Process().children()
        if "explore" in child.cmdline()
        for connection in child.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {"127.0.0.1"}


def test_nothing_is_served_without_the_secret(one, two):
    port, other_secret = urlsplit(one).port, urlsplit(two).query.removeprefix("token=")
    paths = ["/", "/?token=", "/?token=%C3%A9", f"/?token={other_secret}", "/api/about"]
    paths += [f"/api/{route}?word=the&a=the&b=of" for route in ("view", "why", "concordance")]
    for path in paths:
        for cookie in ("", f"wordspectra-{port}=", f"wordspectra-{port}={other_secret}"):
            response, body = fetch(one, path, Cookie=cookie)
            assert response.status == 403 and "printed" in body, path
            assert response.getheader("Set-Cookie") is None


def test_the_secret_becomes_a_cookie_and_leaves_the_address(page, one, two, site):
    bookmark = f"{one.split('?')[0]}?word={site.moved}"
    assert page.goto(bookmark).status == 403
    expect_in_view(page.get_by_role("alert"))
    visit(page, one, word=site.moved)
    assert page.url == bookmark
    assert urlsplit(one).query.removeprefix("token=") not in page.content()
    assert page.evaluate("document.cookie") == ""
    visit(page, two)  # a second explorer leaves the first one's cookie alone
    page.goto(bookmark)
    expect_word(page, site.moved)


def test_the_secret_is_on_no_command_line(page, one, monkeypatch):
    opened = Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    with opened_in_browser(one):
        argument = opened.get(timeout=30)
        path = Path(url2pathname(urlsplit(argument).path))
        assert "token" not in argument and path.parent.stat().st_mode & 0o077 == 0
        page.goto(argument, wait_until="commit")
        expect(page.get_by_role("combobox")).to_be_focused()
    assert not path.exists()


@pytest.mark.parametrize("path", ["/", "/static/app.js", "/api/about"])
def test_a_foreign_host_is_refused(one, path):
    assert get(one, path, Host="localhost:9000")[0] == 200  # as through an SSH tunnel
    for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80"):
        status, body = get(one, path, Host=host)
        assert status == 400 and "not trusted" in body


def test_another_site_may_link_to_the_page_but_not_query(one):
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    assert get(one, "/?word=the", **elsewhere)[0] == 200
    assert get(one, "/api/view?word=the", **elsewhere)[0] == 403


def test_it_serves_no_file_but_its_own(one, site):
    corpus = site.folder / "a.txt"
    paths = ["/a.txt", "/static/a.txt", "/static/", "/static/../server.py", f"/static/{corpus}"]
    paths += [f"/static{up * 20}{corpus}" for up in ("/..", "/%2e%2e", "%2f..")]
    for path in paths:
        status, body = get(one, path)
        assert status in (308, 404) and len(body) < 1000, path  # 308 only drops a doubled slash


@pytest.mark.parametrize(
    "query", ["view", "view?a=the&b=of", "concordance", "why?a=the&b=" + "x" * 2001]
)
def test_bad_queries_are_refused_with_a_reason(one, query):
    status, body = get(one, f"/api/{query}")
    assert status == 400 and "must" in json.loads(body)["error"]


def test_completion_ignores_case_and_finds_phrases():
    words = ["news", "New_York", "newt", "Ёж", "renew"]
    vectors = [ws.Embeddings(each, np.eye(len(each))) for each in (words, ["newt", "newer"])]

    def offered(prefix):
        return [entry["word"] for entry in ask(f"/api/complete?prefix={prefix}", *vectors)]

    assert offered("NEW") == ["news", "newt", "New_York", "newer"]
    assert offered("newt") == ["newt"]
    assert offered("new y") == ["New_York"]
    assert offered("ё") == ["Ёж"]
    assert offered("z") == []


def test_the_map_keeps_distances_and_two_maps_match(site):
    first = site.vectors[0]
    second = ws.Embeddings(first.words, first.matrix[:, :-1])
    views = ask(f"/api/view?word={site.moved}&top=100", first, second)
    words = [[point["word"] for point in view["points"]] for view in views]
    assert np.corrcoef(pdist(places(views[0])), pdist(first[words[0]], "cosine"))[0, 1] > 0.6
    both = [word for word in words[0] if word in words[1]]
    a, b = (places(v)[[w.index(word) for word in both]] for v, w in zip(views, words, strict=True))
    assert np.corrcoef(a.ravel(), b.ravel())[0, 1] > 0.8


@pytest.mark.parametrize("matrix", [np.ones((1, 1)), np.eye(2), np.ones((5, 3))])
def test_tiny_and_identical_vectors_get_a_map(matrix):
    vectors = ws.Embeddings(list("abcde")[: len(matrix)], matrix)
    for view in ask("/api/view?word=a", vectors, vectors):
        assert len(np.unique(places(view).round(2), axis=0)) == len(matrix)


@pytest.mark.filterwarnings("ignore:the vector of")
def test_a_zero_vector_has_no_neighbours_and_the_page_says_why(page, serve):
    vectors = ws.Embeddings(list("abc"), np.diag([0.0, 1, 1]))
    with serve(
        Panel("zeros", vectors), Panel("ones", ws.Embeddings(list("abc"), np.eye(3)))
    ) as address:
        visit(page, address, word="a")
    expect(page.locator(".notice")).to_contain_text("is zero, so nothing is near it")
    expect(page.locator("td.word")).to_have_text(["b", "c"])


def test_mistakes_get_one_line(cli, site):
    def refusal(*arguments):
        return cli("explore", "a.safetensors", *arguments, fails=True, cwd=site.folder).stderr

    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "name another with --port" in refusal("--port", taken.getsockname()[1])
    assert "no such file or folder: absent" in refusal("--corpus", "absent", "--port", 0)
    assert "needs a second file" in refusal("--other-corpus", "b.txt")


def test_vectors_alone_need_no_compiler():
    code = "import sys, wordspectra.explorer.server; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
