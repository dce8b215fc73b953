"""What a tagger sees of a token besides its vector."""

import regex

from wordspectra.tasks.defaults import NetworkName

AFFIXES = 3  # the last of the extended network's traits
_REPEATS = regex.compile(r"(.)\1{2,}")


def traits_of(token: str, network: NetworkName) -> list[str]:
    """The names of a token's features, as many for one token as for any other."""
    traits = [f"capitals {_capitals(token)}"]
    if network == "extended":
        lower = token.lower()
        traits += [f"shape {_shape(token)}", f"start {lower[:3]}"]
        traits += [f"end{length} {lower[-length:]}" for length in (2, 3)]
    return traits


def _capitals(token: str) -> str:
    if token.isupper():
        return "all"
    if token[:1].isupper():
        return "first"
    if token.islower():
        return "none"
    return "inner" if any(map(str.isupper, token)) else "uncased"


def _shape(token: str) -> str:
    """Xxx-00 for Apollo-11."""
    marks = (
        "X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in token
    )
    return _REPEATS.sub(r"\1\1", "".join(marks))
