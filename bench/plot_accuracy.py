"""Plots time against force error from step_bench's output, beside Bonsai and Ryoanji. Needs matplotlib."""

import argparse
import sys

import matplotlib.pyplot as plt
from matplotlib.ticker import LogLocator

# Milliseconds on an H100 at these errors; docs/performance.md has the method.
PEER_ERRORS = (1e-3, 1e-4)
PEERS = {
    ("plummer", 20): {"Bonsai": (7.4, 20.9), "Ryoanji": (7.7, 24.0)},
    ("uniform", 20): {"Bonsai": (5.4, 11.8), "Ryoanji": (5.5, 13.2)},
    ("plummer", 24): {"Bonsai": (122.0, 430.0), "Ryoanji": (139.0, 540.0)},
    ("uniform", 24): {"Bonsai": (83.0, 193.0), "Ryoanji": (84.0, 227.0)},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", help="the file to write; the table is read from stdin")
    options = parser.parse_args()

    _, header, *lines = sys.stdin.read().splitlines()
    rows = [dict(zip(header.split(), line.split(), strict=False)) for line in lines]
    figure, panels = plt.subplots(1, len(PEERS), figsize=(11, 3), layout="constrained")
    for panel, ((scene, power), peers) in zip(panels, PEERS.items(), strict=True):
        own = [row for row in rows if row["scene"] == scene and int(row["count"]) == 2**power]
        errors, times = ([float(row[column]) for row in own] for column in ("p99", "step"))
        panel.loglog(errors, times, "o-", label="Starling")
        for name, milliseconds in peers.items():
            panel.loglog(PEER_ERRORS, milliseconds, "s--", label=name)
        panel.set(title=f"{scene}, $2^{{{power}}}$", xlabel="99th-percentile force error")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.yaxis.set_major_formatter("{x:g}")
        panel.minorticks_off()
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("milliseconds")
    panels[0].legend(loc="lower left")
    figure.savefig(options.picture, dpi=100)


if __name__ == "__main__":
    main()
