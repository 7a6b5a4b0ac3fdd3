# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Paths and messages that every script shares.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
CACHE=${ROCE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sch_roce}
PATH=$PATH:/usr/sbin:/sbin
export ROOT CACHE

say() {
	printf '== %s\n' "$*" >&2
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# Print the script's opening comment, which is its help.
usage() {
	sed -n '3,/^[^#]/s/^# \{0,1\}//p' "$0"
}

bad_usage() {
	printf '%s: %s; try --help\n' "${0##*/}" "$*" >&2
	exit 2
}

# quietly COMMAND...: show the output only if the command fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	printf '%s\n' "$output" | tail -n 60 >&2
	die "failed: $*"
}

is_debian() {
	grep -qsx 'ID=debian' /etc/os-release
}
