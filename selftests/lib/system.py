# SPDX-License-Identifier: GPL-2.0
"""Commands, files of the kernel, and the module."""

import atexit
import os
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODULE = Path(os.environ.get("ROCE_MODULE", ROOT / "kmod/sch_roce.ko"))
WIRE_MODULE = MODULE.parent / "wire/rocewire.ko"

# What was built in this tree comes before what is installed.
os.environ["PATH"] = f"{ROOT}/build/bin:{os.environ['PATH']}:/usr/sbin:/sbin"
if (ROOT / "build/tc").exists():
    os.environ["TC_LIB_DIR"] = str(ROOT / "build/tc")
    os.environ["IP_LIB_DIR"] = str(ROOT / "build/ip")

# Servers that scripts/test has unpacked.
if SERVICES := os.environ.get("ROCE_SERVICES"):
    os.environ["PATH"] += f":{SERVICES}/usr/bin:{SERVICES}/usr/sbin"
    os.environ["LD_LIBRARY_PATH"] = f"{SERVICES}/usr/lib/x86_64-linux-gnu"


def attempt(command, stdin=None, **options):
    """Run a command line, without a shell, and return how it went."""
    words = shlex.split(command) if isinstance(command, str) else command
    return subprocess.run(words, input=stdin, capture_output=True, check=False,
                          encoding="utf-8", errors="surrogateescape", **options)


def run(command, stdin=None, **options):
    """Run a command that must succeed, and return its output."""
    result = attempt(command, stdin, **options)
    if result.returncode:
        raise RuntimeError(f"{command}: exit {result.returncode}: {result.stderr}")
    return result.stdout


def sysctl(name, value):
    """Set it, and return what it was."""
    path = Path("/proc/sys") / name
    before = path.read_text()
    path.write_text(str(value))
    return before


def module_loaded(name="sch_roce"):
    return Path("/sys/module", name).exists()


def load_module():
    """Load both for as long as this program runs. Return the reason if that fails."""
    for path in MODULE, WIRE_MODULE:
        if module_loaded(path.stem):
            continue
        result = attempt(["insmod", path] if path.exists() else ["modprobe", path.stem])
        if result.returncode:
            return f"cannot load {path.stem}: {result.stderr.strip()}"
        atexit.register(attempt, ["rmmod", path.stem])
    return None
