# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The sources of ltt.ko as an out-of-tree module; sourced after kernel-tree.sh.

# shellcheck disable=SC2154 # $top
module_sources() {
	(cd "$top" && find Kbuild kernel probes fs arch instrumentation -type f \
		! -name '.*' ! -name '*~' ! -name '*.config' ! -name '*.target' | sort)
}

# module_sync DIRECTORY: make it a copy of the sources, and keep the objects.
# Kbuild goes by modification time, so a file is replaced only if it differs.
module_sync() {
	# Kbuild would keep an object whose header has gone.
	if [[ -f $1/.sources ]] && grep -qvxFf <(module_sources) "$1/.sources"; then
		rm -rf "$1"
	fi
	mkdir -p "$1"
	module_sources >"$1/.sources"
	rsync -pc --files-from="$1/.sources" "$top/" "$1/"
}
