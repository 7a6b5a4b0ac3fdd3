# SPDX-License-Identifier: GPL-2.0
"""The guest's half of scripts/demo. It borrows the selftests' incast."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "selftests"))

from lib.incast import MESSAGE, SENDERS, Outcome, incast  # noqa: E402
from lib.ktap import Skip, scope  # noqa: E402

RATE = "200mbit"
MESSAGES = 240
RUNS = {
    "no PFC": ("queue 3 pfc off", "cc none"),
    "PFC": ("", "cc none"),
    "PFC + DCQCN": ("", ""),
}


class Progress:
    """A row of dots, which reads as well in a log as on a terminal."""

    WIDTH = 40

    def __init__(self, name: str) -> None:
        self.dots = 0
        print(f"{name:12} ", end="", flush=True)

    def __call__(self, share: float) -> None:
        dots = max(self.dots, min(int(share * self.WIDTH), self.WIDTH))
        print("." * (dots - self.dots), end="", flush=True)
        self.dots = dots


def run(name: str, both: str, host: str) -> Outcome:
    with scope():
        outcome: Outcome = incast(MESSAGES, f"rate {RATE} {both}", host=host,
                                  progress=Progress(name))
    print(" done")
    return outcome


def row(*cells: object) -> None:
    print("{:12} {:>7} {:>14} {:>7} {:>11} {:>13}".format(*cells))


def main() -> None:
    print(f"{SENDERS} x ib_write_bw, {MESSAGES * MESSAGE >> 20} MB each, into one receiver "
          f"through a Linux switch with {RATE} ports\n")
    try:
        outcomes = {name: run(name, *options) for name, options in RUNS.items()}
    except Skip as why:
        sys.exit(f"demo: {why}")

    print()
    row("", "drops", "retransmitted", "pauses", "mean queue", "goodput")
    for name, outcome in outcomes.items():
        row(name, outcome.drops, outcome.sent_again, outcome.pauses,
            f"{outcome.mean_queue / 1024:.0f} kB", f"{outcome.goodput_bps / 1e6:.0f} Mbit/s")


if __name__ == "__main__":
    main()
