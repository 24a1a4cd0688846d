// SPDX-License-Identifier: GPL-2.0
/*
 * pool_crowd COUNT
 *
 * COUNT children stop themselves, and so all sleep in signal delivery at once.
 */
#include "truth.h"

int main(int argc, char **argv)
{
	pid_t children[100];
	int count, i;

	if (argc != 2 || atoi(argv[1]) > (int)ARRAY_SIZE(children))
		errx(2, "usage: pool_crowd COUNT");
	count = atoi(argv[1]);
	for (i = 0; i < count; i++) {
		children[i] = must(fork());
		if (!children[i])
			_exit(raise(SIGSTOP));
		await_child(children[i]);
		note("child pid=%d", children[i]);
	}
	for (i = 0; i < count; i++) {
		must(kill(children[i], SIGCONT));
		await_child(children[i]);
	}
	return 0;
}
