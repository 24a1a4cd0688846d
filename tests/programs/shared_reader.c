// SPDX-License-Identifier: GPL-2.0
/* Reads its standard input from a second thread, so that the two share a descriptor table. */
#include "truth.h"

static void *read_input(void *unused)
{
	char byte;

	must(read(STDIN_FILENO, &byte, 1));
	return unused;
}

int main(void)
{
	return pthread_join(start_thread(read_input, NULL), NULL);
}
