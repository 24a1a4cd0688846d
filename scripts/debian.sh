# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Fetching Debian's packages without installing them; sourced after
# common.sh. Apt checks the signatures but keeps its state in a directory of
# ours, so this needs no privilege and changes nothing in the system.

is_debian() { command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; }

host_suite() { sed -n 's/^VERSION_CODENAME=//p' /etc/os-release; }

# kernel_suites VERSION: the release of Debian that has this Linux, and then the
# suite with its newest kernels.
kernel_suites() {
	case $1/$(host_suite) in
	6.1/* | 6.12/bookworm) echo bookworm bookworm-security ;;
	6.12/*) echo trixie trixie-security ;;
	*) echo trixie trixie-backports ;;
	esac
}

# mirror LABEL SUITE: where this system gets that archive from. Labels are
# known only after an update, and until then the suite's name has to do.
mirror() {
	# shellcheck disable=SC2016 # apt's variable
	local query=(apt-get indextargets --format '$(REPO_URI)')

	{
		"${query[@]}" "Label: $1" 'Component: main'
		"${query[@]}" --no-release-info "Release: $2" 'Component: main'
	} | sed -n 1p
}

# apt_source SUITE: its line in sources.list.
apt_source() {
	local uri=

	[[ $1 != *-security ]] || uri=$(mirror Debian-Security "$(host_suite)-security")
	if [[ ! $uri ]]; then
		uri=$(mirror Debian "$(host_suite)")
		[[ $uri ]] || die "apt's sources name no Debian mirror"
		[[ $1 != *-security ]] || uri=${uri%/}-security
	fi
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $uri $1 main"
}

# apt_open DIRECTORY 'ARCH...' SUITE...: read the lists of packages. A package
# that is named without ":ARCH" is of the first architecture.
apt_open() {
	local suite architectures

	command -v apt-get >/dev/null || die "fetching packages needs Debian's apt"
	apt_state=$1
	read -ra architectures <<<"$2"
	mkdir -p "$apt_state"/{lists/partial,empty}
	for suite in "${@:3}"; do
		apt_source "$suite"
	done >"$apt_state/sources.list"
	# The system's proxies apply, and its hooks must not.
	cat >"$apt_state/apt.conf" <<-END
		#clear APT::Update;
		#clear APT::Architectures;
		#clear APT::Default-Release;
		#clear Acquire::IndexTargets::deb::DEP-11;
		APT::Architecture "${architectures[0]}";
		APT::Architectures { $(printf '"%s"; ' "${architectures[@]}")};
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::GzipIndexes "false";
		Dir::Cache "$apt_state";
		Dir::Cache::PkgCache "pkgcache.bin";
		Dir::Etc::SourceList "$apt_state/sources.list";
		Dir::Etc::SourceParts "$apt_state/empty";
		Dir::Etc::Preferences "/dev/null";
		Dir::Etc::PreferencesParts "$apt_state/empty";
		Dir::State::Lists "$apt_state/lists";
		Dir::State::Extended_States "$apt_state/extended_states";
		Dir::State::Status "/dev/null";
	END
	apt_get update --error-on=any || die "could not read Debian's list of packages for $2"
}

apt_get() { apt-get -c "$apt_state/apt.conf" -qq "$@" >&2; }
apt_cache() { apt-cache -c "$apt_state/apt.conf" "$@"; }

# apt_unpack ROOT PACKAGE...: without the packages that they depend on.
apt_unpack() {
	local root=$1 name deb

	shift
	rm -rf "$apt_state/debs"
	mkdir "$apt_state/debs"
	(cd "$apt_state/debs" && apt_get download "$@") || die "could not fetch $*"
	# Releases differ on /bin and /usr/bin. Here both names work.
	for name in bin sbin lib; do
		mkdir -p "$root/usr/$name"
		ln -sfn "usr/$name" "$root/$name"
	done
	for deb in "$apt_state"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" |
			tar -x -C "$root" --keep-directory-symlink --no-same-owner
	done
	rm -rf "$apt_state/debs"
}

# apt_closure PACKAGE...: print them and all that they depend on.
apt_closure() {
	apt-get -c "$apt_state/apt.conf" --simulate --no-install-recommends install "$@" |
		sed -n 's/^Inst \(\S*\).*/\1/p'
}
