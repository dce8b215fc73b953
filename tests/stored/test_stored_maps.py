"""Maps of version 2. They were fitted with the settings of those of version 1."""

from pathlib import Path

import numpy as np
import pytest

import wordspectra as ws
from wordspectra.refinement.maps import load_map

HERE = Path(__file__).parent


@pytest.mark.parametrize("method", ["abtt", "isomap", "lle"])
def test_both_versions_give_the_same_vectors(method):
    matrix = ws.load(HERE / "vectors-1-spectra.safetensors").matrix
    first, second = (load_map(HERE / f"map-{version}-{method}.safetensors") for version in (1, 2))
    assert first.settings == second.settings
    np.testing.assert_allclose(second.transform(matrix), first.transform(matrix), atol=1e-4)


def test_a_flipped_bit_is_named(tmp_path):
    data = bytearray((HERE / "map-2-lle.safetensors").read_bytes())
    data[-8] ^= 1
    (tmp_path / "map").write_bytes(data)
    with pytest.raises(ws.WordspectraError, match="damaged"):
        load_map(tmp_path / "map")
