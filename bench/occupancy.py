"""Prints how many warps of the heaviest kernels a multiprocessor holds, by architecture. Needs no GPU."""

import argparse
import math
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REGISTERS = 65536
# A multiprocessor's KB of shared memory, and its most warps (CUDA C++ Programming Guide, "Compute
# Capabilities").
LIMITS = {
    75: (64, 32),
    80: (164, 64),
    86: (100, 48),
    89: (100, 48),
    90: (228, 64),
    100: (228, 64),
    120: (100, 48),
}
FLAGS = ["-std=c++20", "-O3", "-DNDEBUG", "--ftz=true", "--extended-lambda", "--expt-relaxed-constexpr"]


def resident_warps(architecture: int, threads: int, registers: int, shared: int) -> int:
    kilobytes, most_warps = LIMITS[architecture]
    warps = threads // 32
    reserved = 1024 if architecture >= 80 else 0
    by_shared = kilobytes * 1024 // (math.ceil(shared / 128) * 128 + reserved)
    by_registers = REGISTERS // (math.ceil(registers / 8) * 8 * threads)
    return warps * min(by_shared, by_registers, most_warps // warps)


def compiler_report(nvcc: str, architecture: int) -> str:
    with tempfile.NamedTemporaryFile() as output:
        source = [f"-I{ROOT}", f"-I{ROOT}/primitives/include", f"{ROOT}/bench/occupancy.cu"]
        command = [
            nvcc,
            *FLAGS,
            f"-arch=sm_{architecture}",
            "-Xptxas=-v",
            "-cubin",
            "-o",
            output.name,
            *source,
        ]
        report = subprocess.run(command, capture_output=True, text=True, check=False)
    if report.returncode != 0:
        raise SystemExit(report.stderr)
    return subprocess.check_output(["c++filt"], input=report.stderr, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", default="nvcc")
    options = parser.parse_args()
    known = subprocess.check_output([options.nvcc, "--list-gpu-code"], text=True).split()
    print(f"{'card':<6}{'kernel':<40}{'registers':>10}{'spilled':>8}{'shared':>8}{'warps':>6}")
    for architecture in (number for number in LIMITS if f"sm_{number}" in known):
        for entry in compiler_report(options.nvcc, architecture).split("Compiling entry function"):
            found = re.search(
                r"occupancy_of<(.*?), (\d+)u>\(.*?(\d+) bytes spill.*?(\d+) registers.*?(\d+) bytes smem",
                entry,
                re.DOTALL,
            )
            if found:
                name = re.sub(r"\w+::", "", found[1])
                threads, spilled, registers, shared = map(int, found.groups()[1:])
                warps = resident_warps(architecture, threads, registers, shared)
                print(f"{architecture / 10:<6}{name:<40}{registers:>10}{spilled:>8}{shared:>8}{warps:>6}")


if __name__ == "__main__":
    main()
