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

run() {
	if [ ! "$KERNEL/root" -ef / ]; then
		mkdir -p /lib/modules
		mount --bind "$KERNEL/root/lib/modules" /lib/modules || return
	fi
	ip link set lo up && insmod "$ROCE_MODULE" && cd "$directory" &&
		insmod "${ROCE_MODULE%/*}/wire/rocewire.ko" || return

	if [ ${#command[@]} = 0 ]; then
		setsid -c bash --norc -i
	else
		stty -onlcr
		"${command[@]}" </dev/null
	fi
}

run <>/dev/ttyS1 >&0 2>&0
echo $? >/run/job/status
# This waits until the serial line has drained.
stty -F /dev/ttyS1 onlcr
/run/busybox reboot -f
