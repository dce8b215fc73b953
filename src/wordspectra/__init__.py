"""Word vectors by counting and linear algebra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wordspectra.analysis.axes import axis as axis
    from wordspectra.analysis.comparison import compare as compare
    from wordspectra.analysis.concordance import concordance as concordance
    from wordspectra.analysis.evidence import why as why
    from wordspectra.analysis.study import study as study
    from wordspectra.corpus.encoded import Corpus as Corpus
    from wordspectra.corpus.reading import encode as encode
    from wordspectra.errors import WordspectraError as WordspectraError
    from wordspectra.errors import WordspectraWarning as WordspectraWarning
    from wordspectra.evaluation.scoring import evaluate as evaluate
    from wordspectra.refinement.refining import refine as refine
    from wordspectra.refinement.sweeping import sweep as sweep
    from wordspectra.tasks.models import load_model as load_model
    from wordspectra.tasks.tuning import tune as tune
    from wordspectra.training.inference import infer as infer
    from wordspectra.training.phrases import find_phrases as find_phrases
    from wordspectra.training.pipeline import train as train
    from wordspectra.vectors.embeddings import Embeddings as Embeddings
    from wordspectra.vectors.embeddings import load as load

__version__ = "0.2.0"

# Resolved on first use, so that `--help` and queries never load Numba, SciPy or torch.
_MODULE_OF = {
    "Corpus": "corpus.encoded",
    "Embeddings": "vectors.embeddings",
    "WordspectraError": "errors",
    "WordspectraWarning": "errors",
    "axis": "analysis.axes",
    "compare": "analysis.comparison",
    "concordance": "analysis.concordance",
    "encode": "corpus.reading",
    "evaluate": "evaluation.scoring",
    "find_phrases": "training.phrases",
    "infer": "training.inference",
    "load": "vectors.embeddings",
    "load_model": "tasks.models",
    "refine": "refinement.refining",
    "study": "analysis.study",
    "sweep": "refinement.sweeping",
    "train": "training.pipeline",
    "tune": "tasks.tuning",
    "why": "analysis.evidence",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'wordspectra' has no attribute {name!r}")
    return getattr(import_module(f"wordspectra.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
