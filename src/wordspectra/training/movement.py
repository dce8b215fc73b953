"""How far words moved between two spaces."""

from typing import Any

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.vectors.vocabulary import Vocabulary

_BAND_WORDS = 300
_LISTED_WORDS = 10


def among_peers(values: Floats, percentile: float) -> Floats:
    """For each word, commonest first, a percentile of `values` among words about as frequent."""
    bands = np.array_split(values, -(-len(values) // _BAND_WORDS))
    levels = np.array([np.percentile(band, percentile) for band in bands], values.dtype)
    return levels.repeat([len(band) for band in bands])


def movement(words: Vocabulary, shared: Ints, cosines: Floats) -> dict[str, Any]:
    """A record for the settings, from the `cosines` of the `shared` rows with their old vectors.

    Rare words move by chance, so those listed moved most beyond others of their frequency.
    """
    most = np.argsort(cosines - among_peers(cosines, 50), kind="stable")[:_LISTED_WORDS]
    most = most[np.argsort(cosines[most], kind="stable")]
    listed = zip(words.at(shared[most].tolist()), cosines[most].tolist(), strict=True)
    return {
        "shared": len(shared),
        "new": len(words) - len(shared),
        "mean_cosine": round(float(cosines.mean()), 4),
        "moved_most": [[word, round(cosine, 3)] for word, cosine in listed],
    }
