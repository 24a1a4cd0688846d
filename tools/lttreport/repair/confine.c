// SPDX-License-Identifier: GPL-2.0
/* On scrambled bytes, libbabeltrace2 may abort, or believe a length of billions. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "confine.h"

#define SPARE_MEMORY	(512ULL << 20)

static void limit_memory(void)
{
	g_autofree char *pages = NULL;
	struct rlimit limit;

	if (!g_file_get_contents("/proc/self/statm", &pages, NULL, NULL) ||
	    getrlimit(RLIMIT_AS, &limit))
		return;
	limit.rlim_cur = MIN(limit.rlim_cur,
			     g_ascii_strtoull(pages, NULL, 10) * getpagesize() + SPARE_MEMORY);
	setrlimit(RLIMIT_AS, &limit);
}

void confine(void (*function)(void *state), void *state, size_t size)
{
	void *shared = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	if (shared == MAP_FAILED)
		die("cannot start a decoder: %s", strerror(errno));
	memcpy(shared, state, size);
	/* Or a child that exits would write our buffers too. */
	fflush(NULL);
	child = fork();
	if (child < 0)
		die("cannot start a decoder: %s", strerror(errno));
	if (!child) {
		prctl(PR_SET_DUMPABLE, 0);
		close(STDERR_FILENO);
		limit_memory();
		function(shared);
		_exit(0);
	}
	waitpid(child, NULL, 0);
	memcpy(state, shared, size);
	munmap(shared, size);
}
