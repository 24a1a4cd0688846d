// SPDX-License-Identifier: GPL-2.0
/*
 * Some directories through the reader of ltt's own traces: any metadata and streams,
 * plain or compressed, as chunks and hosts. libbabeltrace2 is left out.
 */
#include <sys/stat.h>

#include "fuzz.h"
#include "input/babeltrace/source.h"
#include "lib/names.h"

#define SEPARATOR	"\n--\n"

struct source *source_open(const char *const *paths)
{
	return NULL;
}

char *source_metadata(const char *path)
{
	return NULL;
}

const char *source_read_ctf2_env(const char *directory, GHashTable *env)
{
	return "it is CTF 2";
}

bool source_range(const char *const *paths, s64 *begin, s64 *end)
{
	return false;
}

void fuzz(struct input *input)
{
	static const char *const commands[] = {
		"info in", "info in/a in/b/c in/a/metadata", "info in --host=b", "repair in -o out",
		"log --raw in/a", "log in/a --begin=150ns", "syscalls in/a --end=50ns",
		"export --format=ctf in/a -o out --begin=2ns",
	};
	static const char *const files[] = {
		"in/a/metadata", "in/a/cpu0", "in/a/cpu1" SUFFIX_COMPRESSED, "in/a/" NAME_CHECKSUMS,
		"in/b/c/metadata", "in/b/c/cpu1", "in/b/c/state", "in/b/c/notes",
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
