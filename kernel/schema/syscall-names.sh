#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# syscall-names.sh 'HEADER...' CPP [FLAG...]
#
# Print, for each header, an initializer that pairs the number of each syscall
# that it defines with the name.
set -e

headers=$1
shift

for header in $headers; do
	macros=$(echo "#include <$header>" | "$@" -dM -x c -)
	echo '{'
	# Leave out what is not a call, and second names for one that is.
	{
		echo "#include <$header>"
		echo "$macros" | LC_ALL=C sort | sed -nE \
			-e '/ __NR_(syscalls|arch_specific_syscall) | __NR_[a-z].* __NR_[a-z]/d' \
			-e 's/^#define (__(ARM_)?NR_([a-z0-9_]+)) .*/{ \1, "\3" },/p'
	} | "$@" -P -x c - | grep '^{ .*" },$'
	echo '},'
done
