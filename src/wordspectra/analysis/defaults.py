"""The defaults of these commands, where the command line can read them cheaply."""

WINDOW = 8
PASSAGES = 1

QUOTATIONS = 20
QUOTED_WORDS = 12

DIM = 100
MIN_COUNT = 10
FALSE_DISCOVERY_RATE = 0.05
GROUP_ROWS = 60
