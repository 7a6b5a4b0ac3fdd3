# SPDX-License-Identifier: GPL-2.0
"""For a test of the simulator. It needs no kernel, and runs the tools under ASan and UBSan."""

import os

from . import ktap
from .system import ROOT


def main():
    """Without "make units", which builds them so, the plain ones run."""
    os.environ["PATH"] = f"{ROOT}/build/sanitized/bin:{os.environ['PATH']}"
    ktap.main(with_kernel=False)
