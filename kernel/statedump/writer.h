/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A state dump's stream. It goes straight to a file, at the file's pace, so it
 * can neither lose an event nor push others out of a flight recorder.
 */
#ifndef _LTT_DUMP_H
#define _LTT_DUMP_H

#include "record.h"

struct ltt_session;

struct ltt_dump {
	struct ltt_stream stream;
	DECLARE_BITMAP(enabled, LTT_EVENTS_MAX);
	u64 descriptors;
	struct file *file;
	void *packet;
	char path[PATH_MAX];		/* scratch */
};

#define ltt_dump_wants(dump, name) test_bit(ltt_event_##name.index, (dump)->enabled)

/* Never sleeps. There must be room. */
#define ltt_dump_write(dump, name, ...)					\
	do {								\
		if (ltt_dump_wants(dump, name))				\
			ltt_write(name, &(dump)->stream, __VA_ARGS__);	\
	} while (0)

#define LTT_DUMP_EVENT(event, description, proto, ...)			\
	PARAMS(LTT_RECORD(event, PARAMS(proto), __VA_ARGS__)		\
	       LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT | LTT_EVENT_STATEDUMP, description))

/* Room for one event with one path. Making it may sleep. */
bool ltt_dump_has_room(const struct ltt_dump *dump);
int ltt_dump_make_room(struct ltt_dump *dump);

long ltt_dump_to_file(struct ltt_session *session, struct file *file);

/* fs/dump.c */
extern struct ltt_event *const ltt_fs_dump_events[];

int ltt_dump_descriptors(struct ltt_dump *dump, struct task_struct *task);
int ltt_dump_cwd(struct ltt_dump *dump, struct task_struct *task);
int ltt_dump_exe(struct ltt_dump *dump, struct task_struct *task);

#endif /* _LTT_DUMP_H */
