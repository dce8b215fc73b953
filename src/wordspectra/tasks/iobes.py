"""Entities as numbered IOBES tags: 0 is outside, then B, I, E and S for each type in turn."""

from collections.abc import Iterable, Sequence

import numpy as np

from wordspectra.arrays import Floats, Ints
from wordspectra.formats.sets.entity_tags import Mention

_BEGIN, _INSIDE, _END, _SINGLE = range(4)
_FORBIDDEN = -1e9


def tag_count(types: int) -> int:
    return 1 + 4 * types


def tags_of(length: int, mentions: Iterable[Mention], types: Sequence[str]) -> Ints:
    first_tags = {kind: tag_count(place) for place, kind in enumerate(types)}
    tags = np.zeros(length, np.int64)
    for start, end, kind in mentions:
        first = first_tags.get(kind)
        if first is not None:
            tags[start:end] = first + _INSIDE
            tags[end - 1] = first + _END
            tags[start] = first + (_SINGLE if end - start == 1 else _BEGIN)
    return tags


def mentions_in(tags: Ints, types: Sequence[str]) -> list[Mention]:
    """The entities of a path that `penalties` allows."""
    places = np.flatnonzero(tags)
    kinds, roles = np.divmod(tags[places] - 1, 4)
    opening, closing = np.isin(roles, (_BEGIN, _SINGLE)), np.isin(roles, (_END, _SINGLE))
    names = [types[kind] for kind in kinds[opening]]
    return list(zip(places[opening].tolist(), (places[closing] + 1).tolist(), names, strict=True))


def penalties(types: int) -> Floats:
    """What to add to transition scores so that every path is well formed. The edge comes last."""
    kinds, roles = np.divmod(np.arange(4 * types), 4)
    left_open, continued = (
        np.pad(np.where(np.isin(roles, chosen), kinds + 1, 0), 1)
        for chosen in ((_BEGIN, _INSIDE), (_INSIDE, _END))
    )
    return np.where(left_open[:, None] == continued, 0, _FORBIDDEN).astype(np.float32)
