"""Event logs and baskets."""

import random
from datetime import datetime, timedelta

import pandas as pd
import polars as pl
import pytest
from texts import token_lines

import wordspectra as ws
from wordspectra.corpus.sources import read, survey
from wordspectra.errors import WordspectraWarning

START = datetime(2019, 12, 20, 8)
# A user, an item, and hours from the start. The last two events of user 1 are at one time.
EVENTS = [(1, 31, 1), (1, 7, 5), (1, 100, 400), (1, 20, 1100), (1, 21, 1100), (2, 7, 0), (2, 5, 16)]
SESSIONS = [["31", "7", "100", "20", "21"], ["7", "5"]]
BASKETS = [["whole milk", "Tea"], ["rolls/buns", "Tea", "jam, red", "Tea"], ["soda"], ["a", "b"]]
BASKETS += [["soda", "Tea", "whole milk"]]


def log(path, events, write_time=str):
    rows = "".join(f"{user};{item};4.5;{write_time(hours)}\n" for user, item, hours in events)
    path.write_text(f"userId;movieId;rating;time\n{rows}")
    return path


def sessions(source, **options):
    return token_lines(ws.encode(source, group_by="userId", order_by="time", **options))


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.%fZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d/%m/%y %H:%M:%S",
        "%d %b %Y %H:%M",
        "%B %d, %Y %H:%M",
        "%d/%b/%Y:%H:%M:%S +0100",
    ],
)
def test_dates_order_as_dates(tmp_path, form):
    path = log(tmp_path / "a.csv", EVENTS[::-1], lambda h: f"{START + timedelta(hours=h):{form}}")
    assert sessions(path) == SESSIONS


@pytest.mark.parametrize("write", [str, "{}.5".format, "{},5".format, lambda h: 2**60 + h])
def test_numbers_order_as_numbers_whatever_the_order_of_rows(tmp_path, write):
    for seed in range(3):
        events = random.Random(seed).sample(EVENTS, len(EVENTS))
        files = [log(tmp_path / f"{n}.csv", events[n::2], write) for n in range(2)]
        assert sessions(files) == SESSIONS


def test_time_zones_and_times_of_day(tmp_path):
    for times in (["2020-01-01T10:00+05:00", "2020-01-01 06:00:00Z"], ["9:05", "10:00:01"]):
        path = log(tmp_path / "a.csv", [(1, "a", 1), (1, "b", 0)], times.__getitem__)
        assert sessions(path) == [["b", "a"]]


def test_frames_and_parquet(tmp_path):
    rows = [(user, item, START + timedelta(hours=hours)) for user, item, hours in EVENTS[::-1]]
    names = ["userId", "thing", "time"]
    frame = pl.DataFrame(rows, names, orient="row")
    frame.write_parquet(tmp_path / "a.parquet")
    for source in (frame, pd.DataFrame(rows, columns=names), tmp_path / "a.parquet"):
        assert sessions(source) == SESSIONS
    assert sessions(frame, where="userId>1") == SESSIONS[1:]


def test_without_an_order_a_session_is_a_basket(tmp_path):
    corpus = ws.encode(log(tmp_path / "a.csv", [*EVENTS, (2, 7, 3)]), group_by="userId")
    assert (token_lines(corpus), corpus.unordered) == (list(map(sorted, SESSIONS)), True)


def test_faults_in_a_log(tmp_path):
    path = tmp_path / "a.csv"
    with pytest.warns(WordspectraWarning, match="1 event.* no userId"):
        assert sessions(log(path, [*EVENTS, ("", 9, 9)])) == SESSIONS
    for times, message in [
        (["01/02/2020", "02/01/2020"], "day or the month first"),
        (["2020-01-01", "soon"], "holds 'soon'"),
        (["1", ""], "holds ''"),
    ]:
        with pytest.raises(ws.WordspectraError, match=message):
            sessions(log(path, [(1, "a", 0), (1, "b", 1)], times.__getitem__))
    for options, message in [
        ({}, "event log, give group_by.*order_by.*it has userId, movieId, rating, time"),
        ({"column": "movieId"}, "event log"),
        ({"group_by": "user"}, "no column 'user'.*userId"),
        ({"order_by": "time"}, "give group_by too"),
    ]:
        with pytest.raises(ws.WordspectraError, match=message):
            ws.encode(log(path, EVENTS), **options)
    options = {"group_by": "userId", "memory": 500}
    with pytest.raises(ws.WordspectraError, match="raise memory"):
        list(read(survey(path, options), options))


def test_a_log_of_named_items_is_not_taken_for_text():
    items = ["whole milk", "soda", "whole milk", "tropical fruit", "soda", "soda"]
    frame = pl.DataFrame({"member": [1, 1, 2, 2, 3, 3], "what": items})
    with pytest.raises(ws.WordspectraError, match="group_by"):
        ws.encode(frame)
    assert token_lines(ws.encode(frame, group_by="member"))[0] == ["soda", "whole milk"]


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(("separator", "after"), [(",", ""), (";", ""), ("\t", ""), (",", " ")])
def test_baskets(tmp_path, name, separator, after):
    rows = [(separator + after).join(f'"{i}"' if "," in i else i for i in b) for b in BASKETS * 3]
    (tmp_path / name).write_text("".join(f"{row}{separator}\n" for row in rows))
    corpus = ws.encode(tmp_path / name, separator=separator)
    assert token_lines(corpus) == [sorted(set(basket)) for basket in BASKETS * 3]
    assert corpus.unordered
    assert token_lines(ws.encode(rows, separator=separator)) == token_lines(corpus)
    headed = ws.encode(tmp_path / name, separator=separator, header=True)
    assert token_lines(headed) == token_lines(corpus)[1:]
    with pytest.raises(ws.WordspectraError, match=r"no '\|' between"):
        ws.encode(tmp_path / name, separator="|")
    with pytest.raises(ws.WordspectraError, match=r"basket.*separator"):
        ws.encode(tmp_path / name)


def test_a_song_is_not_taken_for_baskets(tmp_path):
    song = "hey now, hey now\nthe rain came\nhold on, my love, hold on\nall night, all day\n" * 9
    (tmp_path / "a.txt").write_text(song.replace("hey now\n", "my girl\n"))
    assert not ws.encode(tmp_path / "a.txt").unordered


def test_baskets_in_a_column(tmp_path):
    (tmp_path / "a.csv").write_text("order,items\n1,whole milk|jam\n")
    corpus = ws.encode(tmp_path / "a.csv", column="items", separator="|")
    assert token_lines(corpus) == [["jam", "whole milk"]]
