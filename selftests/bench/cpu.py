# SPDX-License-Identifier: GPL-2.0
"""How long the CPU has worked. On the instruction clock, that counts instructions."""

import re
import time
from pathlib import Path


def busy_ns() -> int:
    """Of CPU 0, on which the caller runs. Only differences mean anything."""
    idle = re.findall(r"idle_sleeptime *: (\d+)", Path("/proc/timer_list").read_text())
    return time.monotonic_ns() - int(idle[0])
