// SPDX-License-Identifier: GPL-2.0
/* The trimming of a stream whose daemon was killed. */
#include <fcntl.h>

#include "lttctl.h"
#include "trim.h"

void fuzz(struct input *input)
{
	put_file("metadata", "", 0);
	put_file("cpu0", input->data, input->size);
	trim_traces(AT_FDCWD);
	assert_whole_packets("cpu0");
}
