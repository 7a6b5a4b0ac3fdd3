# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Usage: command.sh DIRECTORY ROCELAB ARGUMENT...
# In the VM of "rocelab run --vm -- COMMAND": put the shared directory where the
# machine has it, and run rocelab.
set -e

mkdir -p "$1"
mount --bind /run/share "$1"
# The working directory may be that one.
cd "$PWD"
exec "${@:2}"
