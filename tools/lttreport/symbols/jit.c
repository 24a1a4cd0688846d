// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "jit.h"

/* For the clocks of a file system and of the trace, which need not be one. */
#define SLACK	(2 * (s64)NSEC_PER_SEC)

struct routine {
	u64 start, end;
	u64 reach;		/* the highest end up to this one */
	struct site site;
};

struct jits {
	const struct host *host;
	GHashTable *by_pid;	/* arrays of routines, in order */
};

struct jits *jits_new(const struct host *host)
{
	struct jits *jits = g_new(struct jits, 1);

	*jits = (struct jits){ host, g_hash_table_new(NULL, NULL) };
	return jits;
}

/* A map has no build id. But an earlier process with this pid cannot have written it so late. */
static bool is_current(const struct host *host, int pid, const char *path)
{
	const struct thread *leader = thread_find(host->model, pid);
	const u64 born = leader && leader->forked ? leader->begin : 0;
	struct statx file;

	if (statx(AT_FDCWD, path, 0, STATX_TYPE | STATX_MTIME, &file) || !S_ISREG(file.stx_mode))
		return false;
	if (file.stx_mtime.tv_sec >= (trace_time_of_day(host->trace,
							born) - SLACK) / (s64)NSEC_PER_SEC)
		return true;
	host_note(host, "%s is older than its process, and is not used", path);
	return false;
}

static int by_start(const void *a, const void *b)
{
	return compare(((const struct routine *)a)->start, ((const struct routine *)b)->start);
}

/* Each line is "START SIZE NAME", with the numbers in hexadecimal. */
static void add_routine(GArray *routines, const char *line)
{
	struct routine routine = { .site.object = g_intern_static_string("[jit]") };
	char *size, *name;

	routine.start = g_ascii_strtoull(line, &size, 16);
	routine.end = routine.start + g_ascii_strtoull(size, &name, 16);
	if (size == line || name == size || !*g_strstrip(name))
		return;
	routine.site.function = g_intern_string(name);
	g_array_append_val(routines, routine);
}

static GArray *read_map(const struct host *host, int pid)
{
	g_autofree char *path = g_strdup_printf("%s/tmp/perf-%d.map", host->options->sysroot ?: "",
						pid);
	GArray *routines = g_array_new(false, false, sizeof(struct routine));
	FILE *file = is_current(host, pid, path) ? fopen(path, "re") : NULL;
	char *line = NULL;
	size_t room = 0;
	u64 reach = 0;

	if (!file)
		return routines;
	while (getline(&line, &room, file) > 0)
		add_routine(routines, line);
	free(line);
	fclose(file);
	g_array_sort(routines, by_start);
	for (unsigned int i = 0; i < routines->len; i++) {
		reach = MAX(reach, g_array_index(routines, struct routine, i).end);
		g_array_index(routines, struct routine, i).reach = reach;
	}
	return routines;
}

const struct site *jits_locate(struct jits *jits, int pid, u64 address)
{
	GArray *map = g_hash_table_lookup(jits->by_pid, GINT_TO_POINTER(pid));
	const struct routine *routines;
	const struct site *found = NULL;
	unsigned int low = 0, high;

	if (!map) {
		map = read_map(jits->host, pid);
		g_hash_table_insert(jits->by_pid, GINT_TO_POINTER(pid), map);
	}
	routines = (const struct routine *)map->data;
	for (high = map->len; low < high;) {
		const unsigned int middle = low + (high - low) / 2;

		if (routines[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	/* A JIT uses its memory again, and the map does not say when. */
	for (; low && routines[low - 1].reach > address; low--) {
		const struct routine *routine = &routines[low - 1];

		if (routine->end <= address)
			continue;
		if (found && found->function != routine->site.function)
			return NULL;
		found = &routine->site;
	}
	return found;
}
