// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#include "command.h"
#include "device.h"
#include "error.h"

static int run_mark(int argc, char **argv)
{
	char text[LTT_MARK_SIZE];
	struct ltt_mark request = { .text = (uintptr_t)text };
	struct device device;
	size_t used = 0;
	int first = 1, heard;

	/* Text such as "--- phase 2 ---" is no option. */
	if (argc > 1 && (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")))
		no_options(argc, argv);
	if (argc > 1 && !strcmp(argv[1], "--"))
		first++;
	if (first == argc)
		usage_error("there is no text to record");

	for (int i = first; i < argc; i++) {
		used += snprintf(text + used, sizeof(text) - used, "%s%s", i > first ? " " : "",
				 argv[i]);
		if (used >= sizeof(text))
			die("a mark can have at most %zu bytes", sizeof(text) - 1);
	}

	die_on_error(device_open(&device));
	heard = ioctl(device.fd, LTT_IOC_MARK, &request);
	if (heard < 0)
		die("cannot record the mark: %m");
	if (!heard)
		warn("nothing recorded this mark: no running session has the event ltt_mark");
	return EXIT_SUCCESS;
}

const struct command cmd_mark = {
	.name = "mark",
	.arguments = "TEXT...",
	.summary = "Put a line of text in every running session's trace",
	.run = run_mark,
};
