# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Installing and removing ltt.ko; sourced by packaging/install.
#
# The module goes where the kernel looks for it, which is outside PREFIX. So a
# list under PREFIX names what was installed, and only that is ever removed.
#
# LTT_DKMS=1 or 0 says whether to use DKMS. The default is to use it if it is
# installed and LTT_KDIR is not set.

# shellcheck source=packaging/identity.sh
. "${top:?}/packaging/identity.sh"
# shellcheck source=scripts/module.sh
. "$top/scripts/module.sh"

PATH+=:/usr/sbin:/sbin
module_list=${root?}/lib/ltt/installed-modules
dkms_source=usr/src/ltt-$(package_version)
# initramfs-tools does not look under /usr/local.
initramfs=usr/share/initramfs-tools
initramfs_files=("$initramfs/hooks/ltt" "$initramfs/scripts/init-top/ltt")

[[ ${LTT_DKMS-} =~ ^[01]?$ ]] || die "DKMS must be 0 or 1, and not '$LTT_DKMS'"

# copy_source DIRECTORY: all that "make -C HEADERS M=DIRECTORY" needs.
copy_source() {
	mkdir -p "$1"
	module_sources | tar -c -C "$top" --exclude='*.o' --mode=go=rX,u+w --files-from=- |
		tar -x -C "$1" --no-same-owner
}

install_initramfs_files() {
	install -D -m 755 "$top/packaging/initramfs/hook" "${destdir?}/${initramfs_files[0]}"
	install -D -m 755 "$top/packaging/initramfs/init-top" "$destdir/${initramfs_files[1]}"
}

install_dkms() {
	install_initramfs_files
	copy_source "$destdir/$dkms_source"
	sed "s/#MODULE_VERSION#/${dkms_source#*/ltt-}/" "$top/packaging/dkms.conf" \
		>"$destdir/$dkms_source/dkms.conf"
}

uses_dkms() {
	[[ ${LTT_DKMS-} == 1 ]] || { [[ -z ${LTT_DKMS-}${LTT_KDIR-} ]] && command -v dkms >/dev/null; }
}

is_listed() { grep -qsxF "$1" "$module_list"; }

add_to_list() {
	local path

	mkdir -p "${module_list%/*}"
	for path; do
		is_listed "$path" || echo "$path" >>"$module_list"
	done
}

# A staging directory has no index, and must not get one that knows only ltt.
update_index() {
	[[ -e $destdir/lib/modules/$1/modules.dep || -z $destdir ]] || return 0
	depmod ${destdir:+-b "$destdir"} "$1"
}

# Print why the module cannot be installed, if there is a reason.
module_obstacle() {
	local other

	for other in "$destdir"/usr/src/ltt-*/dkms.conf; do
		other=${other%/*}
		if [[ -e $other/dkms.conf ]] && ! is_listed "${other#"$destdir/"}"; then
			echo "DKMS has ltt already, in $other; remove that first" \
			     "('apt remove ltt-dkms', or 'make uninstall' with the earlier PREFIX)"
			return
		fi
	done

	if uses_dkms && [[ $destdir ]]; then
		return
	elif uses_dkms && ! command -v dkms >/dev/null; then
		echo "DKMS=1, but dkms is not installed"
	elif [[ -z $destdir ]] && ((EUID)); then
		echo "only root can install a module; run 'sudo make install-module'"
	else
		headers_obstacle
	fi
}

install_through_dkms() {
	local module=ltt/${dkms_source#*/ltt-}

	uninstall_module
	add_to_list "$dkms_source" "${initramfs_files[@]}"
	install_dkms
	if [[ $destdir ]]; then
		say "staged the module's source; on the target, run 'dkms install $module'"
		return
	fi
	apart dkms install "$module" -k "$(kernel_release)" \
		${LTT_KDIR:+--kernelsourcedir "$(realpath "$kdir")"} >&2 ||
		die "DKMS could not build the module; see /var/lib/dkms/$module/build/make.log"
}

install_for_one_kernel() {
	local release file

	release=$(kernel_release)
	file=lib/modules/$release/updates/ltt.ko
	# Kbuild cannot work in a path with spaces, as the checkout's may be.
	objects=$(mktemp -d)
	trap 'rm -rf "$objects"' EXIT
	module_build "$objects"
	add_to_list "$file" "${initramfs_files[@]}"
	install_initramfs_files
	install -D -m 644 "$objects/ltt.ko" "$destdir/$file"
	update_index "$release"
	say "installed $destdir/$file; a new kernel will need 'make install-module' again"
}

install_module() {
	local obstacle

	obstacle=$(module_obstacle)
	[[ -z $obstacle ]] || die "cannot install the module: $obstacle"
	if uses_dkms; then
		install_through_dkms
	else
		install_for_one_kernel
	fi
	if [[ -z $destdir ]] && command -v update-initramfs >/dev/null; then
		say "before you boot with ltt.boot=, run 'sudo update-initramfs -u'"
	fi
}

# The commands are of use without the module, to read traces or to run lttvm.
install_optional_module() {
	local obstacle

	if [[ $destdir || ${LTT_KDIR-} || ${prefix?} =~ ^(/usr(/local)?)?$ ]]; then
		obstacle=$(module_obstacle)
	else
		obstacle="it belongs outside $prefix; 'sudo make install-module' adds it"
	fi
	if [[ $obstacle ]]; then
		say "the module was left out: $obstacle"
	else
		install_module
	fi
}

uninstall_module() {
	local path paths release

	[[ -e $module_list ]] || return 0
	[[ $destdir ]] || ((EUID == 0)) || die "only root can remove the module; use sudo"
	mapfile -t paths <"$module_list"
	for path in "${paths[@]}"; do
		if [[ $path =~ ^usr/src/ltt-([^/]+)$ ]]; then
			[[ $destdir || ! -d /var/lib/dkms/ltt/${BASH_REMATCH[1]} ]] ||
				apart dkms remove "ltt/${BASH_REMATCH[1]}" --all >&2
			rm -rf "${destdir:-/}/$path"
		elif [[ $path =~ ^lib/modules/([^/]+)/updates/ltt\.ko$ && -e $destdir/$path ]]; then
			release=${BASH_REMATCH[1]}
			rm "$destdir/$path"
			rmdir --ignore-fail-on-non-empty "$destdir/${path%/*}"
			update_index "$release"
		elif [[ " ${initramfs_files[*]} " == *" $path "* ]]; then
			rm -f "$destdir/$path"
		fi
	done
	rm "$module_list"
}
