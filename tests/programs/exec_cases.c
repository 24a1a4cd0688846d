// SPDX-License-Identifier: GPL-2.0
/* Executes itself in many ways, each in a child, and notes the arguments. */
#include "truth.h"

#define ARGV_CAP	(64 << 10)
#define EXECVE_CHECK	0x10000

static char *environment[] = { "EXECUTED=1", "SECRET=not an argument", NULL };

static void run(const char *name, int dirfd, const char *path, char *const *argv)
{
	pid_t pid = must(fork());
	int i;

	if (pid) {
		if (await_child(pid))
			errx(1, "%s failed", name);
		return;
	}
	note("exec name=%s pid=%d dirfd=%d path=%s", name, getpid(), dirfd, quote(path));
	for (i = 0; argv[i]; i++)
		note("argument name=%s text=%s", name, quote(argv[i]));
	if (dirfd == AT_FDCWD)
		execve(path, argv, environment);
	else
		fexecve(dirfd, argv, environment);
	note("failed name=%s ret=%d", name, -errno);
	_exit(0);
}

#define RUN(name, path, ...)	run(name, AT_FDCWD, path, (char *[]){ __VA_ARGS__, NULL })

/* Ask whether the exec would be allowed. An older kernel refuses the flag. */
static void check_only(const char *path)
{
	pid_t pid = must(fork());

	if (pid) {
		await_child(pid);
		return;
	}
	note("checked pid=%d ret=%ld", getpid(),
	     syscall(SYS_execveat, AT_FDCWD, path, (char *[]){ "checked", NULL }, environment,
		     EXECVE_CHECK));
	_exit(0);
}

/* A string that takes @size bytes, its NUL included. */
static char *filler(int size)
{
	return format("%0*d", size - 1, 7);
}

static void make_program(const char *name, const char *text)
{
	int fd = make_file(name, 0);

	must(dprintf(fd, "%s", text));
	must(fchmod(fd, 0755));
	close(fd);
}

int main(void)
{
	char *self = link_target("/proc/self/exe"), *many[1001] = { };
	int i;

	if (getenv("EXECUTED"))
		return 0;

	for (i = 0; i < 1000; i++)
		many[i] = format("%d %*s", i, i % 7, "\"");
	run("many", AT_FDCWD, self, many);
	RUN("odd", self, "a b", "\n", "\\\", [9] = \"", "\xff\x01");
	RUN("blanks", self, "zero", "", "two");

	make_program("script", format("#!%s option\n", self));
	RUN("script", "./script", "its name", "first", "second");
	run("fexecve", must(open(self, O_RDONLY | O_CLOEXEC)), "",
	    (char *[]){ "by descriptor", "x", NULL });

	RUN("at_cap", self, filler(100), filler(ARGV_CAP - 100));
	RUN("byte_over", self, filler(100), filler(ARGV_CAP - 99));
	RUN("string_over", self, filler(100), filler(ARGV_CAP - 100), "more");

	make_program("garbage", "not a program");
	RUN("refused", "./garbage", "garbage", "argument");
	RUN("absent", "./absent", "absent", "argument");
	check_only(self);
	return 0;
}
