# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What each job needs. Debian installs it; other systems are told what they lack.

# An entry is DEBIAN-PACKAGE[:PROOF], where the proof is a command, a pkg-config
# name (NAME.pc) or a Python module (NAME.py).
declare -A NEEDS=(
	[module]="gcc:gcc make:make libelf1"
	[build]="gcc:gcc make:make libc6-dev pkgconf:pkg-config libelf1
		libmnl-dev:libmnl.pc libjson-c-dev:json-c.pc libsmartcols-dev:smartcols.pc
		libncurses-dev:ncursesw.pc libnl-route-3-dev:libnl-route-3.0.pc libyaml-dev:yaml-0.1.pc
		libibverbs-dev:libibverbs.pc librdmacm-dev:librdmacm.pc libpcap-dev:libpcap.pc
		zlib1g-dev:zlib.pc libcurl4-openssl-dev:libcurl.pc
		libhwloc-dev:hwloc.pc libpci-dev:libpci.pc libexpat1-dev:expat.pc"
	[vm]="qemu-system-x86:qemu-system-x86_64 busybox-static:busybox cpio:cpio
		kmod:depmod xz-utils:xz util-linux:flock"
	[rdma]="python3:python3 iproute2:rdma perftest:ib_write_bw ibverbs-providers"
	[test]="libcmocka-dev:cmocka.pc ibverbs-utils:ibv_rc_pingpong rdmacm-utils:rping tshark:tshark
		python3-scapy:scapy.py tmux:tmux jq:jq ethtool:ethtool pciutils:setpci openssl:openssl
		man-db:man bash-completion strace:strace systemd:networkctl dbus-daemon:dbus-daemon
		python3-yaml:yaml.py python3-jsonschema:jsonschema.py parallel:parallel"
	[programs]="openmpi-bin:mpirun libopenmpi-dev:mpicc libgloo-dev g++:g++ libfaketime"
	[bench]="valgrind:valgrind"
	[install]="git:git systemd:systemctl"
	[deb]="build-essential debhelper:dh dh-dkms:dh_dkms lintian:lintian lsb-release:lsb_release"
	[fuzz]="clang:clang libclang-rt-dev"
	[lint]="sparse:sparse clang-format:clang-format clang-tidy:clang-tidy
		shellcheck:shellcheck flake8:flake8 mypy:mypy perl:perl python3-yaml:yaml.py
		python3-typeshed"
	[debug]="flex:flex bison:bison bc:bc libelf-dev:libelf.pc perl:perl"
	[suites]="debian-archive-keyring patchelf:patchelf"
)

# Installing these would start them on this machine, so they are only unpacked.
SERVICES=(etcd-client etcd-server frr iperf3 libiperf0 lldpad nvme-cli prometheus
	prometheus-node-exporter python3-pyverbs)

APT_OPTIONS=()

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "sudo is missing; run this as root, then try again: $*"
	fi
}

# Refresh apt's lists, at most once a run.
apt_refresh() {
	[ -z "${APT_REFRESHED:-}" ] || return 0
	say "refreshing the package lists"
	# One broken third-party source must not stop us. If it matters, the next step fails.
	(quietly as_root apt-get update) || true
	APT_REFRESHED=1
}

is_installed() {
	local package=${1%%:*} proof=${1#*:}

	if is_debian; then
		# Debian 13 added t64 to the names of some libraries.
		grep -qx installed <(dpkg-query -W -f '${db:Status-Status}\n' \
			"$package" "${package}t64" 2>/dev/null)
		return
	fi
	case $proof in
	"$1") true ;;
	*.pc) pkg-config --exists "${proof%.pc}" 2>/dev/null ;;
	*.py) python3 -c "import ${proof%.py}" 2>/dev/null ;;
	*) command -v "$proof" >/dev/null ;;
	esac
}

# need JOB...
need() {
	local job entry missing=()

	for job; do
		for entry in ${NEEDS[$job]}; do
			is_installed "$entry" || missing+=("${entry%%:*}")
		done
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	is_debian || die "install your distribution's equivalents of: ${missing[*]}"

	say "installing ${missing[*]}"
	apt_refresh
	quietly as_root env DEBIAN_FRONTEND=noninteractive \
		apt-get install -y --no-install-recommends "${missing[@]}"
}

# debian_apt get|cache ARGUMENT...: for this machine's suite, unless in_suites has chosen others.
debian_apt() {
	"apt-$1" "${APT_OPTIONS[@]}" "${@:2}"
}

# download DIR PACKAGE...
download() {
	local dir=$1

	shift
	mkdir -p "$dir"
	if ! (cd "$dir" && debian_apt get download "$@" >/dev/null 2>&1); then
		apt_refresh
		(cd "$dir" && quietly debian_apt get download "$@")
	fi
}

# unpack DIR PACKAGE...
unpack() {
	local dir=$1 deb

	download "$dir/debs" "${@:2}"
	for deb in "$dir"/debs/*.deb; do
		dpkg-deb -x "$deb" "$dir/root"
	done
	rm -r "$dir/debs"
}

# cached DIR MARK COMMAND...: fill DIR by COMMAND, unless it has left MARK there.
cached() {
	local dir=$1 mark=$2

	shift 2
	mkdir -p "${dir%/*}"
	{
		flock 9
		if [ ! -e "$dir/$mark" ]; then
			rm -rf "$dir"
			mkdir "$dir"
			"$@"
		fi
	} 9>"$dir.lock"
}

unpack_services() {
	local library libraries=()

	say "unpacking ${SERVICES[*]} into $1"
	[ -n "$(apt-cache pkgnames "${SERVICES[0]}")" ] || apt_refresh
	for library in $(apt-cache depends "${SERVICES[@]}" |
		sed -n '/libjs-/d; s/^ *Depends: \(lib.*\)/\1/p' | sort -u); do
		is_installed "$library" || libraries+=("$library")
	done
	unpack "$1" "${SERVICES[@]}" "${libraries[@]}"
	touch "$1/done"
}

# Set ROCE_SERVICES to the tree that has them. Elsewhere the tests use what is installed.
use_services() {
	local dir

	is_debian || return 0
	dir=$CACHE/services-$(cksum <<<"${SERVICES[*]}" | cut -d' ' -f1)
	cached "$dir" "done" unpack_services "$dir"
	export ROCE_SERVICES=$dir/root
}

download_dkms() {
	download "$1" dkms
	mv "$1"/dkms_*.deb "$1/dkms.deb"
}

# Set ROCE_DKMS to its package, for a guest. Here it would hook into every kernel upgrade.
use_dkms() {
	cached "$CACHE/dkms" dkms.deb download_dkms "$CACHE/dkms"
	export ROCE_DKMS=$CACHE/dkms/dkms.deb
}
