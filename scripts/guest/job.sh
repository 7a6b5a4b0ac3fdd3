# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# The rest of a guest's life. scripts/vm puts its variables in front of this.

export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LANG=C.UTF-8
if [ -d "$ROOT/tools" ]; then
	export PATH=$ROOT/build/bin:$PATH TC_LIB_DIR=$ROOT/build/tc IP_LIB_DIR=$ROOT/build/ip
else
	PATH=$ROOT/../../sbin:$ROOT/../../bin:$PATH
fi
export ROCE_GUEST=1 ROCE_CLOCK ROCE_MODULE TERM
SECOND_CPU=/sys/devices/system/cpu/cpu1/online

# Each open() of a host's file asks the host, and so does each symbolic link. While the guest
# waits, the instruction clock skips ahead, by seconds if the host is busy. A touch copies what
# the timed tests run into the guest's own memory.
keep_programs() {
	local programs files

	mapfile -t programs < <(type -P rocectl rocelab roce-healthd ip tc rdma)
	mapfile -t files < <(printf '%s\n' "${programs[@]}" && ldd "${programs[@]}" | grep -o '/[^ :]*' |
		sort -u)
	files+=(/etc/ld.so.cache /usr/lib/locale/C.utf8/LC_CTYPE /usr/share/locale/locale.alias
		/usr/lib/*/gconv/gconv-modules.cache "${TC_LIB_DIR:-/}"/*.so "${IP_LIB_DIR:-/}"/*.so)
	touch -ca "${files[@]}"
	touch -cah "${files[@]}" /{bin,sbin,lib,lib64}
}

# What the guest has set for itself stays. A program's path may have a "=", which env would take.
with_environment() {
	local entry kept=()

	[ ${#environment[@]} -gt 0 ] || { "$@"; return; }
	for entry in "${environment[@]}"; do
		case $entry in
		PATH=*) kept+=("$entry:$PATH") ;;
		ROCE_GUEST=* | ROCE_CLOCK=* | ROCE_MODULE=* | TMPDIR=* | XDG_RUNTIME_DIR=*) ;;
		*) kept+=("$entry") ;;
		esac
	done
	# shellcheck disable=SC2016
	env -- "${kept[@]}" /bin/bash -c 'exec "$@"' bash "$@"
}

run() {
	if [ ! "$KERNEL/root" -ef / ]; then
		mkdir -p /lib/modules
		mount --bind "$KERNEL/root/lib/modules" /lib/modules || return
	fi
	# Open MPI, for one, cannot work with the kernel's "(none)".
	echo localhost >/proc/sys/kernel/hostname
	ip link set lo up && insmod "$ROCE_MODULE" && cd "$directory" &&
		insmod "${ROCE_MODULE%/*}/wire/rocewire.ko" || return
	[ ! -e $SECOND_CPU ] || echo 1 >$SECOND_CPU || return

	[ "$ROCE_CLOCK" != instructions ] || keep_programs

	if [ ${#command[@]} = 0 ]; then
		setsid -c bash --norc -i
	else
		stty -onlcr
		with_environment "${command[@]}" </dev/null
	fi
}

run <>/dev/ttyS1 >&0 2>&0
echo $? >/run/job/status
# This waits until the serial line has drained.
stty -F /dev/ttyS1 onlcr
/run/busybox reboot -f
