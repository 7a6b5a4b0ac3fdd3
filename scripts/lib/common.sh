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

# only_kernel_option ARGUMENT...: for scripts that just pass --kernel on.
only_kernel_option() {
	case $#:${1:-} in
	0: | 2:--kernel) ;;
	1:-h | 1:--help) usage && exit ;;
	*) bad_usage "unexpected \"$*\"" ;;
	esac
}

# quietly COMMAND...: show the output only if the command fails.
quietly() {
	local output

	output=$("$@" 2>&1) && return
	printf '%s\n' "$output" | tail -n 60 >&2
	die "failed: $*"
}

# Some VMs have a /dev/kvm that their CPU cannot back, and a guest hangs on it.
has_kvm() {
	[ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo
}

is_debian() {
	grep -qsx 'ID=debian' /etc/os-release
}
