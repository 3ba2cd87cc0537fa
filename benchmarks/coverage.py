"""How often the interval after a stopped test holds the truth, by simulation.

PYTHONPATH=. python benchmarks/coverage.py [RUNS]
"""

import statistics
import sys

from tests.simulations import judged, stopped
from uci_proxy.stats.likelihood import Model
from uci_proxy.stats.sprt import Finding, Sprt


def main(runs=1000):
    sprt = Sprt(0, 30, model=Model.LOGISTIC)
    for elo in (8, 0, 30, -20):
        found = [stopped(sprt, elo, seed) for seed in range(runs)]
        covered = statistics.fmean(own.elo_low < elo < own.elo_high for own in found)
        median = statistics.median(own.elo for own in found)
        print(f"results {elo:+}: {covered:.1%} hold it, median {median:+.1f}", flush=True)
    for elo in (0, 30):
        findings, covered = zip(*(judged(sprt, elo, seed) for seed in range(runs)), strict=True)
        passed = findings.count(Finding.A_BETTER) / runs
        print(f"judged {elo:+}: {statistics.fmean(covered):.1%} hold it, {passed:.1%} pass")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
