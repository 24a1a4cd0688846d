// SPDX-License-Identifier: GPL-2.0
/* A damaged stream: whatever repair keeps must be readable. */
#include <sys/stat.h>

#include "fuzz.h"
#include "util.h"

void fuzz(struct input *input)
{
	/* The seeds were written with these. */
	const char *model = take(input) & 1 ? "../metadata-big" : "../metadata-little";
	g_autofree char *metadata = NULL;
	struct stat st;
	size_t size;
	int status;

	if (!g_file_get_contents(model, &metadata, &size, NULL))
		assert(false);
	mkdir("in", 0700);
	put_file("in/metadata", metadata, size);
	put_file("in/cpu0", input->data, input->size);

	status = run_tool("repair in -o out");
	if (!status && !stat("out/cpu0", &st))
		status = run_tool("info out");
	assert(!status);
}
