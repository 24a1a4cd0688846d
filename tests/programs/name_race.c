// SPDX-License-Identifier: GPL-2.0
/* Opens a name that another thread keeps rewriting, and notes what it got. */
#include "truth.h"

#define OPENS	4000

/* Any mixture of the two values is the name of a file too. */
static volatile char name[] = "aa";
static volatile bool done;

static void *rewrite(void *unused)
{
	unsigned int turn;

	pin_to(1);
	for (turn = 0; !done; turn++) {
		name[0] = 'a' + turn % 2;
		name[1] = 'a' + turn / 2 % 2;
	}
	return unused;
}

int main(void)
{
	static const char *const names[] = { "aa", "ab", "ba", "bb" };
	unsigned long ino, last = 0;
	unsigned int i, changes = 0;
	pthread_t writer;
	int fd;

	for (i = 0; i < ARRAY_SIZE(names); i++)
		note("file name='%s' ino=%lu", names[i], ino_of(make_file(names[i], 0)));
	writer = start_thread(rewrite, NULL);
	pin_to(0);

	/* On a busy host the writer may stand still, and then there is no race. */
	note("race tid=%d begin=%lld", gettid(), now());
	for (i = 0; i < OPENS || changes < OPENS / 10; i++) {
		fd = must(open((const char *)name, O_RDONLY));
		ino = ino_of(fd);
		close(fd);
		note("opened ino=%lu", ino);
		changes += ino != last;
		last = ino;
	}
	done = true;
	pthread_join(writer, NULL);
	return 0;
}
