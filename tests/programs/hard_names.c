// SPDX-License-Identifier: GPL-2.0
/* Names that are hard to get right: not in memory, very long, or not text. */
#include <sys/mman.h>

#include "truth.h"

#define LONGEST		(PATH_MAX - 1)

/* Nothing of a new mapping is present until it is first used. */
static void untouched_page(void)
{
	static const char name[] = "across two untouched pages";
	int fd = make_file("names", 2 * PAGE);
	char *mapped;

	must(pwrite(fd, name, sizeof(name), PAGE - 6));
	mapped = (char *)must(mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0)) + PAGE - 6;

	topic("untouched");
	expect_open(CALL(OPEN(mapped, O_CREAT, 0600)), AT_FDCWD, name, O_CREAT, 0600);
}

static void any_bytes(void)
{
	char all[256], *end = all;
	const char *const names[] = {
		all, "\", fd = 7, x = \"", "two\nlines\r", "\\x41\\", "\xff\xc0\xaf\xed\xa0\x80",
		"%s%n", "\033[2J", "sn\xe2\x98\x83w",
	};
	unsigned int i;

	for (i = 1; i < 256; i++)
		if (i != '/')
			*end++ = i;
	*end = '\0';

	topic("bytes");
	for (i = 0; i < ARRAY_SIZE(names); i++)
		expect_open(CALL(OPEN(names[i], O_CREAT, 0600)), AT_FDCWD, names[i], O_CREAT, 0600);
	expect_open(FAIL(ENOENT, OPEN("", O_RDONLY, 0)), AT_FDCWD, "", O_RDONLY, 0);
}

/* A full path of @length bytes, whose directories exist. */
static char *deep_path(size_t length, char last)
{
	char *path = link_target("/proc/self/cwd");

	while (strlen(path) + 250 < LONGEST) {
		path = format("%s/%0200zu", path, strlen(path));
		mkdir(path, 0755);
	}
	return format("%s/%0*d%c", path, (int)(length - strlen(path) - 2), 0, last);
}

static void long_paths(void)
{
	char *from = deep_path(LONGEST, 'a'), *to = deep_path(LONGEST, 'b');
	char *excessive = deep_path(LONGEST + 1, 'c'), *beyond = strrchr(excessive, '/') + 1;
	int dir;

	topic("long");
	expect_open(CALL(OPEN(from, O_CREAT, 0600)), AT_FDCWD, from, O_CREAT, 0600);
	CALL(RENAME(from, to));
	expect("fs_rename old_dirfd=%d old_name='%s' new_dirfd=%d new_name='%s' flags=0 ret=0",
	       AT_FDCWD, from, AT_FDCWD, to);
	CALL(SYMLINK(to, from));
	expect("fs_symlink target='%s' dirfd=%d filename='%s' ret=0", to, AT_FDCWD, from);

	/* No name is better than part of one. */
	topic("too_long");
	expect_open(FAIL(ENAMETOOLONG, OPEN(excessive, O_RDONLY, 0)), AT_FDCWD, "", O_RDONLY, 0);
	beyond[-1] = '\0';
	dir = must(open(excessive, O_RDONLY));
	expect_open(CALL(openat, dir, beyond, O_CREAT, 0600), dir, beyond, O_CREAT, 0600);
	/* Busybox's rm could not. */
	must(unlinkat(dir, beyond, 0));
}

int main(void)
{
	untouched_page();
	any_bytes();
	long_paths();
	return 0;
}
