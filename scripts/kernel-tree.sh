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

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# The versions of Linux that are built and tested, the newest first.
tree_versions() { sed -n 's/^KERNELS=//p' "$top"/arch/*/*.target | tr , '\n' | sort -urV; }

# tree_ports VERSION: the directories in arch/ that are tested with it.
tree_ports() {
	local file

	for file in "$top"/arch/*/*.target; do
		[[ ,$(sed -n 's/^KERNELS=//p' "$file"), != *,$1,* ]] || basename "${file%/*}"
	done
}

# tree_select VERSION: set the paths that the functions below work on.
tree_select() {
	version=$1
	cache=$caches/linux-$1

	tree_versions | grep -qxF -- "$1" ||
		die "no test kernel of Linux $1; there are: $(tree_versions | xargs)"
	[[ $cache != *[[:space:]:]* ]] ||
		die "the kernel cannot be built under '$cache'; set LTT_CACHE to a path without spaces or colons"
	tarball=$("$top/scripts/fetch-source" "$1")/linux-source-$1.tar.xz || exit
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

# What the edits to the kernel's files are made from.
series_files() { find "$top"/{patches,tests/kernel-patches} -type f | sort; }

# After tree_sync, the kernel's files that the series has edited.
patched_files() {
	while read -r file; do
		[[ ! -f $cache/pristine/$file ]] || echo "$file"
	done <"$cache/changed" | sort
}

# Files that the series leaves alone, but whose inline code it changes.
header_users() {
	local file

	for file in x86/entry/{common,syscall_64} x86/kernel/traps arm64/kernel/syscall \
		    powerpc/kernel/{syscall,traps} riscv/kernel/traps s390/kernel/syscall; do
		[[ ! -f $cache/pristine/arch/$file.c ]] || echo "arch/$file.c"
	done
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

# tree_sync [--product]: make src equal to pristine plus this checkout's series and
# files. With --product, that is without the test-only patches.
# shellcheck disable=SC2120 # only some callers pass it
tree_sync() {
	local stage=$cache/stage file from to

	rm -rf "$stage"
	mkdir "$stage"
	"$top/scripts/derive-series" "$@" "$cache/pristine" "$stage" ||
		die "docs/patches.md says how to make the series fit $tarball"
	while read -r from to; do
		install -D -m 644 "$top/$from" "$stage/$to"
	done < <(overlay_files)

	# What an earlier series or another clone changed is put back.
	while read -r file; do
		[[ ! -e $stage/$file ]] || continue
		rm -f "$cache/src/$file"
		[[ ! -e $cache/pristine/$file ]] || cp "$cache/"{pristine,src}/"$file"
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
	[[ $1 == debian ]] || printf '%s\n' "$top/config/base.config" "$arch_dir/$arch.config"
	[[ $1 != rt ]] || echo "$top/config/debug.config"
	echo "$top/config/$1.config"
	[[ $1 == vanilla || $1 == debian || ! -f $top/tests/kernel/$arch.config ]] ||
		echo "$top/tests/kernel/$arch.config"
}

# Debian's own configuration. An architecture's general one has the shortest name.
debian_config() {
	local root

	root=$("$top/scripts/fetch-config" "$version" "$DEBIAN_ARCH") || return
	find "$root" -name "config.${DEBIAN_ARCH}_none_*.xz" |
		awk '{ print length, $0 }' | sort -n | sed -n '1s/^[0-9]* //p' | xargs -d '\n' xz -dc
}

# without_drivers SOURCE: switch off the drivers in the configuration on stdin. Of those
# that it has built in, keep the ones that any machine needs.
without_drivers() {
	local core='^drivers/(acpi|base|block|char|clocksource|cpuidle|firmware|pci|rtc|tty|virtio)/'

	# shellcheck disable=SC2016 # for awk
	awk -F '[:= ]' -v core="$core" '
		NR == FNR { kept["CONFIG_" $3] += $1 ~ core; next }
		$1 in kept && ($2 == "m" || $2 == "y" && !kept[$1]) { $0 = "# " $1 " is not set" }
		{ print }' <(cd "$1" && grep -rE '^(menu)?config ' --include='Kconfig*' drivers sound) -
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
	if [[ $3 == debian ]]; then
		debian_config | without_drivers "$1" |
			grep -vwFf <(cut -d= -f1 "$2/asked.config") |
			cat - "$2/asked.config" >"$2/.config"
		kmake "$1" "$2" -s olddefconfig >&2
	else
		kmake "$1" "$2" -s KCONFIG_ALLCONFIG="$2/asked.config" allnoconfig >&2
	fi
	if missing=$(grep -vF '?=' "$2/wanted.config" | grep -vxFf "$2/.config"); then
		die "Kconfig refused these options (an unmet dependency?):"$'\n'"$missing"
	fi
}
