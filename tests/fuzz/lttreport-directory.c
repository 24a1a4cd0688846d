// SPDX-License-Identifier: GPL-2.0
/*
 * All that is learnt of some directories before libbabeltrace2 is asked: their
 * environments, packet headers, chunks and hosts, and the mending of metadata.
 */
#include <sys/stat.h>

#include "fuzz.h"
#include "input/source.h"

#define SEPARATOR	"\n--\n"

struct source *source_open(const char *const *paths)
{
	return NULL;
}

char *source_metadata(const char *path)
{
	return NULL;
}

bool source_range(const char *const *paths, s64 *begin, s64 *end)
{
	return false;
}

void fuzz(struct input *input)
{
	static const char *const commands[] = {
		"info in", "info in/a in/b/c in/a/metadata", "info in --host=b", "repair in -o out",
	};
	static const char *const files[] = {
		"in/a/metadata", "in/a/cpu0", "in/b/c/metadata", "in/b/c/cpu1", "in/b/c/state",
		"in/b/c/notes",
	};
	const char *command = commands[take(input) % G_N_ELEMENTS(commands)];
	const uint8_t *at = input->data, *end = at + input->size, *next;

	g_mkdir_with_parents("in/b/c", 0700);
	mkdir("in/a", 0700);
	for (size_t i = 0; i < G_N_ELEMENTS(files) && at < end; i++) {
		next = memmem(at, end - at, SEPARATOR, strlen(SEPARATOR)) ?: end;
		put_file(files[i], at, next - at);
		at = next == end ? end : next + strlen(SEPARATOR);
	}
	run_tool(command);
}
