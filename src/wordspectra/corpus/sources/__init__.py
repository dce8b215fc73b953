"""Everything that users call a corpus, as one stream of UTF-8 with the documents' ends marked.

`survey` says what a corpus is made of, and `read` gives the text of any of those inputs.
"""

from wordspectra.corpus.sources.paths import as_paths
from wordspectra.corpus.sources.reading import read
from wordspectra.corpus.sources.surveying import survey

__all__ = ["as_paths", "read", "survey"]
