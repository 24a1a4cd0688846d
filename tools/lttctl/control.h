/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What commands and daemons say to each other: one request and one reply, as
 * datagrams on a connection. The layout is the same in 32-bit and 64-bit builds.
 */
#ifndef LTTCTL_CONTROL_H
#define LTTCTL_CONTROL_H

#include "dir.h"
#include "error.h"
#include "options.h"

/* Rises with any change to this file's structures. */
#define CONTROL_VERSION	1

enum operation {
	OP_STATUS,
	OP_STOP,
	OP_PAUSE,
	OP_RESUME,
	OP_ENABLE,
	OP_DISABLE,
	OP_SNAPSHOT,
	OP_FORCE_STOP,	/* end a flight recorder even if it cannot be saved */
};

/* The descriptors that go with a request. */
enum {
	FD_PROOF,	/* an open /dev/ltt: the sender may trace */
	FD_OUTPUT,	/* for OP_SNAPSHOT, optionally, an empty directory */
	NR_FDS
};

struct request {
	u32 version;
	u32 operation;
	struct ltt_event_set events;	/* to enable or disable */
	struct owner owner;		/* of FD_OUTPUT */
	char path[PATH_MAX];
};

enum state { STATE_RECORDING, STATE_PAUSED, STATE_FAILED, STATE_STOPPED };

/* What has been written, to a session's trace or to a snapshot. */
struct written {
	char path[PATH_MAX];
	u64 events;
	u64 bytes;
	u64 overwritten;
};

struct status {
	char name[LTT_NAME_SIZE];
	char filter[FILTER_TEXT_SIZE];
	char error[ERROR_SIZE];		/* why it failed, or why a triggered snapshot did */
	struct written written;
	struct ltt_event_set enabled;

	u64 elapsed;			/* ns */
	u64 events;			/* these four are the kernel's, over all CPUs */
	u64 bytes;
	u64 lost;
	u64 lost_nested;
	u64 rate;			/* events per second, of late */
	u64 fullest;			/* bytes held by the fullest CPU's buffer */
	u64 worst_backlog;		/* events that one CPU lost in one burst */
	u64 memory_limit;

	u32 state;
	u32 pid;
	u32 flight;
	u32 boot;
	u32 nr_cpus;
	u32 subbuf_size;
	u32 nr_subbufs;
	u32 chunks;
	u32 chunks_deleted;
	u32 snapshots;
	u32 triggers;
	u32 triggers_ignored;
};

struct reply {
	u32 version;
	u32 failed;
	char error[ERROR_SIZE];		/* if it has not failed: a warning, or empty */
	struct status status;
	struct written snapshot;
};

/* A message starts with its version. @fds, if not NULL, has NR_FDS slots, -1 if unused. */
int control_send(int socket, void *message, size_t size, const int *fds);

/* On failure, errno is ECONNRESET if the other side is gone. */
int control_receive(int socket, void *message, size_t size, int *fds);

/* The same, and makes sure that the reply's texts are strings. */
int control_receive_reply(int socket, struct reply *reply);

#endif
