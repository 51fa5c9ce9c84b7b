#!/usr/bin/env bash
# bench/scaling_on_gpus.sh STARLING FOLDER [RANKS...]: weak scaling on real GPUs, with 2^24 particles a rank.
# LAUNCHER, such as "mpirun -np" or "srun --mpi=pmix -n", starts the ranks. Without it they are this machine's GPUs.
set -euo pipefail
starling=${1:?the program} folder=${2:?a folder with room for two snapshots}
shift 2
(($# > 0)) || set -- 1 2 4 8
read -ra launcher <<<"${LAUNCHER:-}"

echo "ranks,step_ms,imbalance,waiting_ms"
for ranks in "$@"; do
  run=("$starling" run plummer --set generate.count=$((ranks << 24)) --set time.levels=1 --set output.interval=0
    --steps 500 --device gpu --out "$folder/scaling" --overwrite)
  if ((${#launcher[@]} > 0)); then "${launcher[@]}" "$ranks" "${run[@]}"; else "${run[@]}" --gpus "$ranks"; fi >&2
  python3 -c '
import json, sys
run = json.load(open(sys.argv[1]))
each = 1000 / run["steps"]
print(run["ranks"], each * sum(run["stage_seconds"].values()), run["imbalance"], each * run["waiting_seconds"], sep=",")
' "$folder/scaling/summary.json"
done
