# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The cache of kernel trees; sourced by the scripts that use one.
#
#   $cache/pristine   Debian's source as shipped
#   $cache/src        the same (hard links), with the series and our files
#   $cache/obj-*      one object tree per architecture and flavour
#
# Kbuild goes by modification time, so a file is replaced only when its
# content differs, and never in place, which would write through a link.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
caches=$(realpath -m "${LTT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ltt}")

say() { echo "ltt: $*" >&2; }
die() { say "$@"; exit 1; }

# tree_select VERSION: set the paths that the functions below work on.
tree_select() {
	version=$1
	patches=$top/patches
	tarball=/usr/src/linux-source-$1.tar.xz
	cache=$caches/linux-$1

	[[ -f $patches/$1/series ]] ||
		die "no patches for Linux $1; there are some for: $(cd "$patches" && echo [0-9]*)"
	[[ -f $tarball ]] ||
		die "$tarball is missing; 'make deps' installs linux-source-$1"
	[[ $cache != *[[:space:]:]* ]] ||
		die "the kernel cannot be built under '$cache'; set LTT_CACHE to a path without spaces or colons"
	target_select x86_64
}

# target_select ARCH: after tree_select, build for another architecture.
target_select() {
	local files=("$top"/arch/*/"$1".target)

	[[ -f ${files[0]} ]] ||
		die "no architecture '$1'; there are: $(basename -s .target "$top"/arch/*/*.target | xargs)"
	arch=$1
	arch_dir=${files[0]%/*}
	# shellcheck source=arch/x86/x86_64.target
	. "${files[0]}"
	[[ ,$KERNELS, == *,$version,* ]] ||
		die "there is no port of Linux $version to $arch, only of $KERNELS"
	[[ -z $CROSS_COMPILE ]] || command -v "${CROSS_COMPILE}gcc" >/dev/null ||
		die "${CROSS_COMPILE}gcc is missing; 'scripts/install-deps $arch' installs it"
}

# Held until the script exits: clones share the cache.
tree_lock() {
	mkdir -p "$cache"
	exec 9>"$cache/lock"
	flock -n 9 && return
	say "waiting for another build in $cache"
	flock 9
}

tree_release() { stat -Lc '%s %Y' "$tarball"; }

# The version's patches, as paths under $patches.
series() { sed -e 's/\s*#.*//' -e '/^$/d' "$patches/$version/series"; }

# The kernel's files that the series edits.
patched_files() {
	series | while read -r name; do
		sed -n 's|^+++ b/\(\S*\).*|\1|p' "$patches/$name"
	done | sort -u
}

# Files that the series leaves alone, but whose inline code it changes.
header_users() {
	printf 'arch/%s.c\n' x86/entry/common arm64/kernel/syscall \
		powerpc/kernel/{syscall,traps} riscv/kernel/traps s390/kernel/syscall
}

# "OURS KERNELS" for each file that is laid over the tree.
overlay_files() {
	local from to file
	local -A seen

	while read -r from to; do
		[[ $from != '#' && -d $top/$from ]] || continue
		while read -r file; do
			[[ ${seen[$from/$file]-} ]] || echo "$from/$file $to/$file"
			seen[$from/$file]=1
		done < <(find "$top/$from" -type f ! -name '.*' ! -name '*~' \
			! -name '*.config' ! -name '*.target' -printf '%P\n' | sort)
	done <"$top/config/overlay"
}

# Bring pristine, and the files of src that are not ours, to Debian's release.
tree_unpack() {
	[[ $(cat "$cache/release" 2>/dev/null) != "$(tree_release)" ]] || return 0

	say "unpacking $tarball into $cache"
	rm -rf "$cache/new" "$cache/release"
	mkdir "$cache/new"
	tar -xf "$tarball" -I 'xz -T0' -C "$cache/new" --strip-components=1 \
		--no-same-owner
	touch "$cache/changed"
	if [[ -d $cache/pristine && -d $cache/src ]]; then
		rsync -rlpc --delete "$cache/new/" "$cache/pristine/"
		sed 's|^|/|' "$cache/changed" |
			rsync -rlpc --delete --exclude-from=- --quiet \
				"$cache/new/" "$cache/src/"
		rm -rf "$cache/new"
	else
		rm -rf "$cache/pristine" "$cache/src" "$cache"/obj-*
		cp -al "$cache/new" "$cache/src"
		mv "$cache/new" "$cache/pristine"
	fi
	tree_release >"$cache/release"
}

# Make src equal to pristine plus this checkout's series and files.
tree_sync() {
	local stage=$cache/stage file name from to

	rm -rf "$stage"
	mkdir "$stage"
	# What an earlier series or another clone changed is put back too.
	{ cat "$cache/changed"; patched_files; } | sort -u |
		rsync -p --files-from=- --ignore-missing-args \
			"$cache/pristine/" "$stage/"
	for name in $(series); do
		patch -d "$stage" -p1 --fuzz=0 --force --silent \
			--no-backup-if-mismatch <"$patches/$name" >&2 ||
			die "$name does not apply to $tarball; docs/patches.md says how to refresh it"
	done
	while read -r from to; do
		install -D -m 644 "$top/$from" "$stage/$to"
	done < <(overlay_files)

	while read -r file; do
		[[ -e $stage/$file ]] || rm -f "$cache/src/$file"
	done <"$cache/changed"
	find "$stage" -type f -printf '%P\n' >"$cache/changed"
	rsync -rc "$stage/" "$cache/src/"
	rm -rf "$stage"
}

# kmake SOURCE OBJECTS ARGUMENT...: Kbuild, deaf to the make that called us.
kmake() {
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u CC -u CFLAGS \
		make -C "$1" O="$2" --no-print-directory \
		ARCH="$KERNEL_ARCH" CROSS_COMPILE="$CROSS_COMPILE" \
		-j"${LTT_JOBS:-$(nproc)}" KBUILD_BUILD_USER=ltt \
		KBUILD_BUILD_HOST=ltt "${@:3}"
}

# config_files FLAVOUR
config_files() {
	printf '%s\n' "$top/config/base.config" "$arch_dir/$arch.config"
	[[ $1 != rt ]] || echo "$top/config/debug.config"
	echo "$top/config/$1.config"
	[[ $1 == vanilla || ! -f $top/tests/kernel/$arch.config ]] ||
		echo "$top/tests/kernel/$arch.config"
}

# tree_configure SOURCE OBJECTS FLAVOUR
tree_configure() {
	local missing

	mkdir -p "$2"
	# A later file may take an option back, and one with "?=" may be refused.
	# shellcheck disable=SC2016 # for awk
	config_files "$3" | xargs -d '\n' awk -F '[?]?=' '
		/^CONFIG_/ { line[$1] = $0 }
		/^# CONFIG_.* is not set$/ { split($0, word, " "); delete line[word[2]] }
		END { for (name in line) print line[name] }' | sort >"$2/wanted.config"
	sed 's/?=/=/' "$2/wanted.config" >"$2/asked.config"
	kmake "$1" "$2" -s KCONFIG_ALLCONFIG="$2/asked.config" allnoconfig >&2
	if missing=$(grep -vF '?=' "$2/wanted.config" | grep -vxFf "$2/.config"); then
		die "Kconfig refused these options (an unmet dependency?):"$'\n'"$missing"
	fi
}
