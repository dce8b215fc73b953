#!/bin/sh
# Install gensim, the tests' oracle, with the pip given as the argument.
# It has no wheel for Python 3.14, and its source holds C from a Cython that is too old. So that C
# is made anew, less the edit-distance module, which comes without its Cython source.
set -eu
pip=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$pip" download --quiet --no-deps --no-binary gensim --dest "$work" gensim==4.4.0
tar -xzf "$work"/gensim-*.tar.gz -C "$work" --strip-components 1
find "$work/gensim" \( -name '*.c' -o -name '*.cpp' \) -delete
sed -i.old '/similarities.fastss/d' "$work/setup.py"
sed -i.old '/levenshtein/d' "$work/gensim/similarities/__init__.py"
"$pip" install --quiet "$work"
