"""The defaults of these commands, where the command line can read them cheaply."""

from wordspectra.training.defaults import BY_METHOD

WINDOW = BY_METHOD["spectra"].window
PASSAGES = 1

QUOTATIONS = 20
QUOTED_WORDS = 12

DIM = 100
MIN_COUNT = 10
FALSE_DISCOVERY_RATE = 0.05
GROUP_ROWS = 60
