#!/usr/bin/env bash
# snapshot_cost.sh STARLING [STEPS]: times a run of 2^24 particles with a snapshot every 200 steps, and with none
# between its first and its last.
set -euo pipefail
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# The longest step is short enough to decide them all, and a power of two.
for interval in 0 0.1953125; do
  rm -rf "${out:?}/run"
  "$1" run plummer --set generate.count=16777216 --set gravity.softening=1e-4 --set time.max_step=0.0009765625 \
    --set output.interval=$interval --steps "${2:-1000}" --out "$out/run" 2>/dev/null
done
