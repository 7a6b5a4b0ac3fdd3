# SPDX-License-Identifier: GPL-2.0
"""Cases, checks and KTAP output, with kselftest's exit codes."""

import contextlib
import os
import re
import shutil
import signal
import socket
import sys
import tempfile
import time
import traceback
from pathlib import Path

from .seeds import SEED, begin_case
from .system import ROOT, load_module

KSFT_SKIP = 4
SO_TIMESTAMPNS = 35
LONG = bool(os.environ.get("ROCE_LONG"))
DEBUG_KERNEL = Path("/sys/kernel/debug/kmemleak").exists()
PREEMPT_RT = "PREEMPT_RT" in os.uname().version
KERNEL_REPORT = re.compile(r"WARNING:|BUG:|UBSAN:|Oops")

_cases = []
_cleanup = contextlib.ExitStack()


class Skip(Exception):
    pass


def case(*variants):
    """Declare a case, to be run once or with each variant as its argument."""
    def declare(function):
        if not variants:
            _cases.append((function.__name__, function, ()))
        for variant in variants:
            arguments = variant if isinstance(variant, tuple) else (variant,)
            name = "-".join([function.__name__, *map(str, arguments)])
            _cases.append((name, function, arguments))
        return function
    return declare


def defer(function, *arguments, **keywords):
    """Run this when the case ends, however it ends; last in, first out."""
    _cleanup.callback(function, *arguments, **keywords)


@contextlib.contextmanager
def scope():
    """What is deferred inside this runs at its end."""
    global _cleanup
    outer, _cleanup = _cleanup, contextlib.ExitStack()
    try:
        with _cleanup:
            yield
    finally:
        _cleanup = outer


def note(text):
    for line in str(text).splitlines():
        print("#", line, flush=True)


def _brief(value):
    text = repr(value)
    return text if len(text) < 600 else text[:600] + "..."


def check(condition, what):
    if not condition:
        raise AssertionError(what)


def equal(got, want, what=""):
    check(got == want, f"{what}: got {_brief(got)}, wanted {_brief(want)}")


def within(got, low, high, what=""):
    check(low <= got <= high, f"{what}: got {got}, wanted {low} to {high}")


def near(got, want, tolerance, what=""):
    within(got, want * (1 - tolerance), want * (1 + tolerance), what)


def contains(text, *parts):
    for part in parts:
        check(part in text, f"{part!r} is not in {text!r}")


def has(members, /, **wanted):
    """These members of a JSON object have these values."""
    equal({name: members[name] for name in wanted}, wanted)


def until(condition, what, seconds=60, step=0.02):
    """Wait for something that must happen. The limit is no claim about speed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        check(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(step)
        step = min(step * 1.3, 0.5)
    return result


def measured_interval(seconds):
    """Let time pass whose length is part of the case: a stimulus, or the span of a measurement."""
    time.sleep(seconds)


def quiet_interval(seconds):
    """Give something time to happen, to show that it does not. For what must happen, until()."""
    time.sleep(seconds)


def exact_clock():
    return os.environ.get("ROCE_CLOCK") == "instructions" and not DEBUG_KERNEL


def need_exact_clock():
    if not exact_clock():
        raise Skip("timing is checked only on the instruction clock")


def need_guest(why):
    if not os.environ.get("ROCE_GUEST"):
        raise Skip(f"{why}; set ROCE_GUEST=1 on a machine that can be spared")


def need_command(*names):
    for name in names:
        if not shutil.which(name):
            raise Skip(f"{name} is not installed")


def scratch():
    """A directory that goes with the case."""
    return Path(_cleanup.enter_context(tempfile.TemporaryDirectory()))


def shared_file(name):
    """Third-party test data, which is kept beside the checkout or in $ROCE_SHARED."""
    path = Path(os.environ.get("ROCE_SHARED", ROOT.parent / "shared")) / name
    if not path.exists():
        raise Skip(f"{name} is not at hand")
    return path


def _kernel_reports(kmsg):
    lines = []
    with contextlib.suppress(BlockingIOError):
        while True:
            with contextlib.suppress(BrokenPipeError):
                lines.append(os.read(kmsg, 8192).decode(errors="replace"))
    return [line for line in lines if KERNEL_REPORT.search(line)]


def _run_case(function, arguments, kmsg):
    """Return whether it passed, and a directive."""
    try:
        with scope():
            function(*arguments)
        if kmsg is not None:
            equal(_kernel_reports(kmsg), [], "the kernel's log")
    except Skip as why:
        return True, f" # SKIP {why}"
    except Exception as error:
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename != __file__:
                note(f"{Path(frame.filename).name}:{frame.lineno}: {frame.line}")
        note(f"{type(error).__name__}: {error}")
        note(f"ROCE_SEED={SEED}")
        return False, ""
    return True, ""


def _keep_timestamps_on():
    """The kernel patches its receive path for the first and the last socket that wants them.

    If another emulated CPU is in that path, QEMU can keep the patch's breakpoint, which oopses.
    """
    sock = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    sock.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMPNS, 1)
    sock.detach()


def _prepare_kernel():
    """Load the module or skip the test. Return the kernel's log from now on."""
    unfit = "this needs root" if os.geteuid() else load_module()
    if unfit:
        print(f"1..0 # SKIP {unfit}")
        sys.exit(KSFT_SKIP)
    if os.environ.get("ROCE_CLOCK") == "real":
        _keep_timestamps_on()
    kmsg = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
    os.lseek(kmsg, 0, os.SEEK_END)
    return kmsg


def main(with_kernel=True):
    """Run the declared cases, or those whose names contain one of the arguments.

    Without the kernel, they need neither root nor the module. With --list, only name them.
    """
    if sys.argv[1:] == ["--list"]:
        print(*(name for name, _, _ in _cases), sep="\n")
        return
    print("KTAP version 1")
    kmsg = _prepare_kernel() if with_kernel else None
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    chosen = [c for c in _cases if any(word in c[0] for word in sys.argv[1:] or [""])]
    print(f"1..{len(chosen)}", flush=True)
    failed = not chosen
    for number, (name, function, arguments) in enumerate(chosen, 1):
        begin_case(name)
        passed, directive = _run_case(function, arguments, kmsg)
        failed |= not passed
        print(f"{'ok' if passed else 'not ok'} {number} {name}{directive}", flush=True)
    sys.exit(int(failed))
