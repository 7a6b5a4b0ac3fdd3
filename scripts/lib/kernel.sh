# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Guest kernels. Packages are unpacked into the cache and never installed,
# because installing them would change the boot menu.
#
# A ready kernel is a directory that holds:
#   release   what uname -r prints in the guest
#   vmlinuz   the image
#   build     the tree that modules are built against
#   root      a tree with lib/modules/RELEASE

SERIES=(6.1 6.12)

# The newest release of a series for which apt has an image and headers.
debian_release() {
	local release

	for release in $(apt-cache pkgnames "linux-headers-$1." |
		sed -n '/-\(cloud\|rt\)-/d; s/^linux-headers-\(.*-amd64\)$/\1/p' | sort -rV); do
		if apt-cache show "linux-image-$release" >/dev/null 2>&1; then
			echo "$release"
			return
		fi
	done
}

# Those of SERIES that can be had, or else the series of this Debian's own kernel.
offered_series() {
	local series any=''

	for series in "${SERIES[@]}"; do
		if [ -e "$CACHE/kernel/$series/release" ] || [ -n "$(debian_release "$series")" ]; then
			echo "$series"
			any=1
		fi
	done
	[ -n "$any" ] || apt-cache depends linux-image-amd64 2>/dev/null |
		sed -n 's/.*Depends: linux-image-\([0-9]*\.[0-9]*\).*/\1/p' || true
}

# The kernels that are tested when none is named, oldest first.
default_kernels() {
	local found=

	if is_debian; then
		found=$(offered_series)
		[ -n "$found" ] || { apt_refresh && found=$(offered_series); }
	fi
	echo "${found:-host}"
}

make_debian_kernel() {
	local dir=$1 series=$2 release parts tree=$1/root

	is_debian || die "kernel $series comes from Debian's packages; here, use --kernel host"
	release=$(debian_release "$series")
	[ -n "$release" ] || { apt_refresh && release=$(debian_release "$series"); }
	[ -n "$release" ] || die "apt offers no kernel $series; try one of: $(default_kernels | xargs)"

	say "unpacking Debian's kernel $release into $dir"
	mapfile -t parts < <(apt-cache depends "linux-headers-$release" "linux-image-$release" |
		sed -En 's/^ *Depends: (linux-(headers|kbuild|modules|binary|base)-[0-9].*)/\1/p' |
		sort -u)
	unpack "$dir" "linux-image-$release" "linux-headers-$release" "${parts[@]}"

	[ -d "$tree/lib/modules" ] || { mkdir -p "$tree/lib" && ln -s ../usr/lib/modules "$tree/lib/"; }
	depmod -b "$tree" "$release"
	sed -i "s|/usr/src/|$tree/usr/src/|" "$tree/usr/src/linux-headers-$release/Makefile"
	ln -s "root/usr/src/linux-headers-$release" "$dir/build"
	ln -s "root/boot/vmlinuz-$release" "$dir/vmlinuz"
	[ -e "$dir/vmlinuz" ] || ln -sf "root/lib/modules/$release/vmlinuz" "$dir/vmlinuz"
	echo "$release" >"$dir/release"
}

make_host_kernel() {
	local dir=$1 release image

	release=$(uname -r)
	for image in "/lib/modules/$release/vmlinuz" "/boot/vmlinuz-$release" ""; do
		[ ! -e "$image" ] || break
	done
	[ -n "$image" ] || die "the running kernel has no image at /boot/vmlinuz-$release"
	[ -r "$image" ] || die "$image is unreadable; allow it with: sudo chmod a+r $image"
	[ -d "/lib/modules/$release/build" ] || die "install the headers of kernel $release"
	modinfo -k "$release" rdma_rxe >/dev/null 2>&1 ||
		die "kernel $release has no rdma_rxe module; it may be in a package of extra modules"

	ln -s "$image" "$dir/vmlinuz"
	ln -s "/lib/modules/$release/build" "$dir/build"
	ln -s / "$dir/root"
	echo "$release" >"$dir/release"
}

# Unpack Debian's newest kernel source as DIR/linux, or only the named paths of it.
unpack_source() {
	local dir=$1 package=linux-source-${SERIES[-1]}

	shift
	is_debian || die "this needs Debian's package $package"
	say "unpacking $package into $dir"
	unpack "$dir" "$package"
	mkdir "$dir/linux"
	tar -xf "$dir/root/usr/src/$package.tar.xz" -C "$dir/linux" --strip-components=1 \
		"${@/#/$package/}"
	rm -r "$dir/root"
}

make_debug_kernel() {
	local dir=$1 config=$ROOT/scripts/debug.config lost
	local make=(make -s -C "$dir/linux" -j "$(nproc)")

	need build debug
	unpack_source "$dir"
	say "building the debug kernel, once; this takes about 30 CPU-minutes"
	quietly "${make[@]}" tinyconfig
	cat "$config" >>"$dir/linux/.config"
	quietly "${make[@]}" olddefconfig
	lost=$(grep '^CONFIG.*[^n]$' "$config" | grep -vxFf "$dir/linux/.config") &&
		die "the kernel's configuration refused: $lost"
	quietly "${make[@]}" bzImage modules
	quietly "${make[@]}" modules_install INSTALL_MOD_PATH="$dir/root"

	ln -s linux "$dir/build"
	ln -s linux/arch/x86/boot/bzImage "$dir/vmlinuz"
	cp "$dir/linux/include/config/kernel.release" "$dir/release"
}

# use_kernel NAME: make the kernel ready, and set KERNEL to its directory.
use_kernel() {
	local maker

	[ "$(uname -m)" = x86_64 ] || die "the test machines need an x86-64 host"
	case $1 in
	host)
		KERNEL=host-$(uname -r) maker=make_host_kernel ;;
	debug)
		KERNEL=debug-$(grep '^CONFIG' "$ROOT/scripts/debug.config" | cksum | cut -d' ' -f1)
		maker=make_debug_kernel ;;
	[0-9]*.[0-9]*)
		KERNEL=$1 maker=make_debian_kernel ;;
	*)
		bad_usage "\"$1\" is no kernel; name a series such as 6.12, host or debug" ;;
	esac
	KERNEL=$CACHE/kernel/$KERNEL
	cached "$KERNEL" release "$maker" "$KERNEL" "$1"
}
