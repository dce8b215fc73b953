"""Extended models of each version. The taggers' weights were rounded, so that they compress."""

import lzma
from pathlib import Path

import pytest

import wordspectra as ws

TEXT = (
    "plainau Personfx placeav Unheard plainbv Placefy personcu Sadau. "
    "Angryav personfx 1984 PLACEBU plainav Happyfu"
)


def predictions(task, version, folder):
    """Those of the stored model, and of a copy that this release has saved."""
    name = f"model-{version}-{task}-extended.safetensors"
    (folder / name).write_bytes(
        lzma.decompress(Path(__file__).with_name(f"{name}.xz").read_bytes())
    )
    ws.load_model(folder / name).save(folder / "copy")
    return [ws.load_model(path).predict(TEXT) for path in (folder / name, folder / "copy")]


@pytest.mark.parametrize(
    ("version", "people"),
    [
        (1, ["Personfx", "Angryav", "Happyfu"]),
        (2, ["Personfx", "Sadau", "Angryav personfx", "Happyfu"]),
    ],
)
def test_taggers(version, people, tmp_path):
    for entities in predictions("ner", version, tmp_path):
        assert [entity.text for entity in entities if entity.label == "PER"] == people
        assert [entity.text for entity in entities if entity.label == "LOC"] == [
            "Placefy",
            "PLACEBU",
        ]


@pytest.mark.parametrize(
    ("version", "expected"), [(1, [0.43049, 0.20671, 0.36281]), (2, [0.54341, 0.27716, 0.17943])]
)
def test_classifiers(version, expected, tmp_path):
    for found in predictions("sentiment", version, tmp_path):
        assert list(found.probabilities.values()) == pytest.approx(expected, abs=1e-4)
