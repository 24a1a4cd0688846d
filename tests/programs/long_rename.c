// SPDX-License-Identifier: GPL-2.0
/* The largest fixed event that there is: a rename with two 4,095-byte names. */
#include "truth.h"

int main(void)
{
	char *from = format("%0*d", PATH_MAX - 1, 1), *to = format("%0*d", PATH_MAX - 1, 2);
	int i;

	/* Only one fits in a sub-buffer of the smallest size. */
	topic("rename");
	for (i = 0; i < 2; i++) {
		FAIL(ENAMETOOLONG, RENAME(from, to));
		expect("fs_rename old_dirfd=%d old_name='%s' new_dirfd=%d new_name='%s' flags=0 ret=%d",
		       AT_FDCWD, from, AT_FDCWD, to, -ENAMETOOLONG);
	}
	return 0;
}
