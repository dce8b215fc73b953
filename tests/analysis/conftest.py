import pytest
from analysis.documents import library

import wordspectra as ws


@pytest.fixture(scope="session")
def books():
    return library()


@pytest.fixture(scope="session")
def periods(books):
    return ws.study(books, by="year", bins=[1825, 1850, 1875], unit="author", dim=16)
