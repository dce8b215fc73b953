import os
import sys

if __name__ == "__main__":
    # `python -m` searches the current folder first, where a user's tokenize.py would hide Python's.
    sys.path.sort(key=lambda folder: folder == os.getcwd())  # noqa: PTH109

    from wordspectra.cli import main

    main()
