#!/usr/bin/env bash
# Fails, and names them, if some folders of the libraries include each other in a circle.
set -euo pipefail
cd "$(dirname "$0")/../.."

grep --recursive --only-matching --perl-regexp '#include "\K\w+/\w+/' primitives/*/ sim/*/ render/*/ |
  sed -E 's#^(\w+/\w+)/[^:]*:(.*)/$#\1 \2#' | tsort
