// SPDX-License-Identifier: GPL-2.0
/* System V objects: made, found again, and refused. */
#include <sys/ipc.h>

#include "truth.h"

#define KEY	0xfeed0001
#define NEW	(IPC_CREAT | IPC_EXCL | 0640)

static void expect_object(const char *kind, int id, key_t key, int flags, const char *rest)
{
	expect("ipc_%s_create id=%d key=%u flags=%d %s", kind, id, key, flags, rest);
}

int main(void)
{
	/* The objects go with the namespace. */
	must(unshare(CLONE_NEWIPC));

	topic("sysv");
	expect_object("msg", CALL(msgget, IPC_PRIVATE, 0600), IPC_PRIVATE, 0600, "");
	expect_object("msg", CALL(msgget, KEY, NEW), KEY, NEW, "");
	expect_object("msg", CALL(msgget, KEY, 0), KEY, 0, "");
	expect_object("msg", FAIL(EEXIST, msgget, KEY, NEW), KEY, NEW, "");

	expect_object("sem", FAIL(ENOENT, semget, KEY, 1, 0), KEY, 0, "nsems=1");
	expect_object("sem", CALL(semget, IPC_PRIVATE, 2, 0600), IPC_PRIVATE, 0600, "nsems=2");
	expect_object("sem", CALL(semget, KEY, 5, NEW), KEY, NEW, "nsems=5");

	expect_object("shm", CALL(shmget, IPC_PRIVATE, 1L, 0600), IPC_PRIVATE, 0600, "size=1");
	expect_object("shm", CALL(shmget, KEY, 12345L, NEW), KEY, NEW, "size=12345");
	expect_object("shm", FAIL(EINVAL, shmget, KEY, LONG_MAX, 0), KEY, 0,
		      format("size=%ld", LONG_MAX));
	return 0;
}
