# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a guest needs besides its kernel: the module, the tools and an initramfs.

build_tools() {
	quietly make -C "$ROOT" -j "$(nproc)" tools
}

# Build the module for $KERNEL, and set ROCE_MODULE to it. A warning is an error.
build_module() {
	local dir=$ROOT/build/module/${KERNEL##*/}

	mkdir -p "$dir"
	{
		flock 9
		quietly make -C "$ROOT" -j "$(nproc)" guest-module KDIR="$KERNEL/build" \
			MODULE_BUILD="$dir" KCFLAGS=-Werror
	} 9>"$dir.lock"
	export ROCE_MODULE=$dir/kmod/sch_roce.ko
}

# copy_module FILE TO: busybox cannot be relied on to decompress it.
copy_module() {
	case $1 in
	*.xz) xz -dc "$1" ;;
	*.gz) gzip -dc "$1" ;;
	*.zst) zstd -dc "$1" ;;
	*) cat "$1" ;;
	esac >"$2"
}

make_initramfs() {
	local dir=$1 busybox modules file name

	busybox=$(command -v busybox)
	! ldd "$busybox" >/dev/null 2>&1 || die "$busybox must be static; install busybox-static"
	modules=$(modprobe -d "$KERNEL/root" -S "$(cat "$KERNEL/release")" --show-depends \
		-a virtio_pci 9pnet_virtio 9p overlay) ||
		die "the guest's kernel needs virtio_pci, 9pnet_virtio, 9p and overlay"

	mkdir -p "$dir/tree/bin" "$dir/tree/modules"
	cp "$busybox" "$dir/tree/bin/busybox"
	install "$ROOT/scripts/guest/init" "$dir/tree/init"
	sed -n 's/^insmod \(.*\.ko[.a-z]*\).*/\1/p' <<<"$modules" | awk '!seen[$0]++' |
		while read -r file; do
			name=${file##*/}
			copy_module "$file" "$dir/tree/modules/${name%%.*}.ko"
			echo "/modules/${name%%.*}.ko"
		done >"$dir/tree/modules/order"

	(cd "$dir/tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$dir/new"
	rm -r "$dir/tree"
	mv "$dir/new" "$dir/initramfs"
}

# Set INITRAMFS to one for $KERNEL.
use_initramfs() {
	local dir

	dir=$KERNEL/initramfs-$(cksum <"$ROOT/scripts/guest/init" | cut -d' ' -f1)
	cached "$dir" initramfs make_initramfs "$dir"
	export INITRAMFS=$dir/initramfs
}
