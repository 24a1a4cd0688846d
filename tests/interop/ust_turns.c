// SPDX-License-Identifier: GPL-2.0
/*
 * ust_turns COUNT
 *
 * Counts from 0, with an LTTng-UST event and a syscall in turn, and with nothing
 * between them. Every few numbers it moves to the other CPU.
 */
#include <lttng/tracef.h>

#include "../programs/truth.h"

int main(int argc, char **argv)
{
	int count = argc > 1 ? atoi(argv[1]) : 0, i;
	char name[32];

	for (i = 0; i < count; i++) {
		if (i % 10 == 0)
			pin_to(i / 10 % 2);
		snprintf(name, sizeof(name), "turn %d", i);
		if (i % 2)
			access(name, F_OK);
		else
			lttng_ust_tracef("%s", name);
	}
	return 0;
}
