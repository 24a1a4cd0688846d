// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boot.h"
#include "running.h"

#define PARAMETERS	"/sys/module/ltt/parameters/"

struct boot_time boot_began(void)
{
	struct boot_time time = { "at an unknown time after the kernel started" };
	char line[32];
	u64 ns;

	/* An older tracer lacks this parameter. */
	if (!read_line(PARAMETERS "boot_began", line, sizeof(line)))
		return time;
	ns = strtoull(line, NULL, 10);
	snprintf(time.text, sizeof(time.text), "%.3f s after the kernel started",
		 (double)ns / NSEC_PER_SEC);
	return time;
}

bool boot_was_missed(void)
{
	char line[32];

	/* The kernel shows "(null)" for a parameter that was not given. */
	return running_was_given("ltt.boot") && read_line(PARAMETERS "boot", line, sizeof(line)) &&
	       (!line[0] || !strcmp(line, "(null)"));
}
