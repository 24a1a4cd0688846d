# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The version and the maintainer of the packages; sourced after kernel-tree.sh.

# The time of the last commit makes a later package an upgrade.
package_version() {
	local commit

	[[ ! -e ${top:?}/.git ]] ||
		commit=$(TZ=UTC git -C "$top" log -1 --format=+git%cd.%h \
			--date=format-local:%Y%m%d%H%M%S 2>/dev/null) || true
	echo "0.1${commit-}"
}

# Whoever builds them.
: "${DEBFULLNAME:=$(git -C "$top" config user.name 2>/dev/null || id -un)}"
: "${DEBEMAIL:=$(git -C "$top" config user.email 2>/dev/null || echo "$(id -un)@$(uname -n)")}"
export DEBFULLNAME DEBEMAIL
