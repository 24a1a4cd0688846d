# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Building ltt.ko as an out-of-tree module; sourced after common.sh or
# kernel-tree.sh. LTT_KDIR names the kernel's headers or built tree; the default
# is the running kernel's.

kdir=${LTT_KDIR:-/lib/modules/$(uname -r)/build}

# shellcheck disable=SC2154 # $top
module_sources() {
	(cd "$top" && find Kbuild kernel probes fs arch instrumentation -type f \
		! -name '.*' ! -name '*~' ! -name '*.config' ! -name '*.target' | sort)
}

# module_sync DIRECTORY: make it a copy of the sources, and keep the objects.
# Kbuild goes by modification time, so a file is replaced only if it differs.
module_sync() {
	local file

	# Kbuild would keep an object whose header has gone.
	if [[ -f $1/.sources ]] && grep -qvxFf <(module_sources) "$1/.sources"; then
		rm -rf "$1"
	fi
	mkdir -p "$1"
	module_sources >"$1/.sources"
	while read -r file; do
		cmp -s "$top/$file" "$1/$file" || install -D -m 644 "$top/$file" "$1/$file"
	done <"$1/.sources"
}

# Kbuild must not see the variables of the make that called us.
apart() { env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u ARCH -u CC -u CFLAGS -u LDFLAGS "$@"; }

# Debian's headers have the full name only here.
kernel_release() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"/\1/p' "$kdir/include/generated/utsrelease.h"
}

kernel_has() { grep -qs "^CONFIG_$1=[ym]" "$kdir/include/config/auto.conf"; }

# Print why the module cannot be built in $kdir, if there is a reason. The
# target's variables must be set.
headers_obstacle() {
	if [[ $CROSS_COMPILE && -z ${LTT_KDIR-} ]]; then
		echo "name the headers of the ${arch:?} kernel with KDIR=DIR"
	elif [[ ${LTT_KDIR-} && ! -f $kdir/include/generated/utsrelease.h ]]; then
		echo "KDIR: '$kdir' holds neither a kernel's headers nor a built kernel"
	elif [[ ! -f $kdir/include/generated/utsrelease.h ]]; then
		echo "the headers of this kernel are missing from $kdir; install them" \
		     "(linux-headers-$(uname -r), or kernel-devel), or name others with KDIR=DIR"
	elif kernel_has LTT; then
		echo "Linux $(kernel_release) is patched, and has the tracer already"
	elif ! kernel_has RELAY || ! kernel_has TRACEPOINTS; then
		echo "Linux $(kernel_release) lacks CONFIG_RELAY or CONFIG_TRACEPOINTS;" \
		     "use a kernel that has both"
	fi
}

# module_build DIRECTORY: leave ltt.ko there, built against $kdir. Its BTF would
# need pahole, and nothing reads it.
module_build() {
	say "building the module for Linux $(kernel_release)"
	module_sync "$1"
	apart make -s -C "$kdir" M="$1" -j"${LTT_JOBS:-$(nproc)}" modules \
		CONFIG_DEBUG_INFO_BTF_MODULES= "PAHOLE_VERSION=\$(CONFIG_PAHOLE_VERSION)" \
		${CROSS_COMPILE:+ARCH="$KERNEL_ARCH" CROSS_COMPILE="$CROSS_COMPILE"} >&2 ||
		die "the module did not build against $kdir; the errors are above"
}
