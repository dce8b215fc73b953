"""The options of each method: their defaults filled in, and their limits checked."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any, get_args

from wordspectra.errors import WordspectraError, require_at_least
from wordspectra.refinement import defaults
from wordspectra.refinement.defaults import LinearMethod, ManifoldMethod
from wordspectra.runtime.atomic import PathLike
from wordspectra.runtime.memory import budget_bytes, size_text

Settings = dict[str, Any]
# A file; groups of words; or each word with its synonyms or opposites.
WordGroups = PathLike | Iterable[Iterable[str]] | Mapping[str, Iterable[str]]

MANIFOLD_METHODS: tuple[str, ...] = get_args(ManifoldMethod)
METHODS: tuple[str, ...] = MANIFOLD_METHODS + get_args(LinearMethod)
_OWN_OPTIONS: dict[str, Settings] = {
    **{method: {"neighbors": None} for method in MANIFOLD_METHODS},
    "center": {},
    "abtt": {"components": defaults.COMPONENTS},
    "conceptor": {"aperture": defaults.APERTURE},
    "whiten": {"power": defaults.POWER},
}
_REAL_OPTIONS = ("aperture", "power")
_FIT_BYTES_PER_CELL = 48  # six float64 matrices of length x length


def resolve(method: str, options: Mapping[str, Any], shape: tuple[int, ...]) -> Settings:
    """Every setting of `method` for a matrix of this shape. An option that is None is not given."""
    if method not in METHODS:
        raise WordspectraError(f"--method {method} is unknown: choose from {', '.join(METHODS)}")
    words, input_dim = shape
    settings: Settings = {"method": method, "start": None, "length": None, "dim": input_dim}
    settings |= _OWN_OPTIONS[method]
    for name, value in options.items():
        if value is None:
            continue
        if name not in settings:
            raise WordspectraError(f"--{name} does not apply to --method {method}: leave it out")
        if name not in _REAL_OPTIONS and not isinstance(value, Integral):
            raise WordspectraError(f"--{name} must be a whole number, not {value!r}")
        settings[name] = float(value) if name in _REAL_OPTIONS else int(value)

    require_at_least(0, start=settings["start"], components=settings.get("components"))
    require_at_least(1, dim=settings["dim"], neighbors=settings.get("neighbors"))
    require_at_least(2, length=settings["length"])
    if settings["dim"] > input_dim:
        raise WordspectraError(f"--dim must be at most {input_dim}, that of the vectors")
    if method in MANIFOLD_METHODS:
        _resolve_manifold(settings)
    else:
        _resolve_linear(settings, words, input_dim)
    start, length = settings["start"], settings["length"]
    if start + length > words:
        remedy = f"--start {words - length} or less"
        if length > words:
            remedy = f"--start 0 and --length {words} or less"
        raise WordspectraError(
            f"a window of {length:,} words from rank {start:,} does not fit in a vocabulary of "
            f"{words:,}: give {remedy}"
        )
    return settings


def check_fit_size(settings: Settings) -> None:
    """Refuse a window that is too long to fit. Saved maps are not held to this."""
    method, length = settings["method"], settings["length"]
    if method == "isomap" and length > defaults.MAX_ISOMAP_LENGTH:
        raise WordspectraError(
            f"--length is limited to {defaults.MAX_ISOMAP_LENGTH:,} for isomap, whose fit takes "
            "time as its cube: lower it, or use --method lle"
        )
    if method in MANIFOLD_METHODS and _FIT_BYTES_PER_CELL * length**2 > budget_bytes(None):
        raise WordspectraError(
            f"a window of {length:,} words takes {size_text(_FIT_BYTES_PER_CELL * length**2)} to "
            "fit, which is over half of this machine's memory: lower --length"
        )


def as_options(settings: Mapping[str, Any]) -> str:
    """As they would be typed."""
    return " ".join(f"--{name} {value}" for name, value in settings.items())


def _resolve_manifold(settings: Settings) -> None:
    method, dim = settings["method"], settings["dim"]
    usual = {
        "lle": defaults.NEIGHBORS,
        "mlle": max(defaults.FEW_NEIGHBORS, 2 * dim),
        "isomap": defaults.FEW_NEIGHBORS,
    }[method]
    if settings["start"] is None:
        settings["start"] = defaults.START
    length = settings["length"] or max(defaults.LENGTH, (settings["neighbors"] or 0) + 1)
    neighbors = settings["neighbors"] or min(usual, length - 1)
    settings.update(length=length, neighbors=neighbors)
    if length > defaults.MAX_LENGTH:
        raise WordspectraError(
            f"--length and --neighbors are limited to {defaults.MAX_LENGTH:,} for {method}, "
            "whose fit takes memory as their square"
        )
    if neighbors >= length:
        raise WordspectraError(f"--neighbors must be less than --length, which is {length}")
    if dim >= length:
        raise WordspectraError(
            f"{dim} dimensions need a window of more words than that, not {length}: "
            "raise --length or lower --dim"
        )
    if method == "mlle" and neighbors <= dim:
        raise WordspectraError(f"mlle needs more --neighbors than --dim, which is {dim}")


def _resolve_linear(settings: Settings, words: int, input_dim: int) -> None:
    settings["start"] = settings["start"] or 0
    settings["length"] = settings["length"] or max(words - settings["start"], 2)
    if not 0 <= settings.get("power", 0) <= 1:
        raise WordspectraError(f"--power must be between 0 and 1, not {settings['power']}")
    if not 0 < settings.get("aperture", 1) < 1e15:
        raise WordspectraError(f"--aperture must be a positive number, not {settings['aperture']}")
    components = settings.get("components", 0)
    spanned = min(input_dim, settings["length"] - 1)
    if components >= spanned:
        raise WordspectraError(f"--components must be less than {spanned}, or nothing is left")
    if input_dim - components < settings["dim"] < input_dim:
        raise WordspectraError(
            f"--dim must be at most {input_dim - components}, after --components"
        )
