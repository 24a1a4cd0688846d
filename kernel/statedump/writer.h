/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A state dump's stream. It goes straight to a file, at the file's pace, so it
 * can neither lose an event nor push others out of a flight recorder.
 */
#ifndef _LTT_DUMP_WRITER_H
#define _LTT_DUMP_WRITER_H

#include "schema/record.h"

struct ltt_dump {
	struct ltt_stream stream;
	DECLARE_BITMAP(enabled, LTT_EVENTS_MAX);
	u64 descriptors;
	struct ltt_symbols *symbols;	/* the session's, or NULL */
	struct file *file;
	void *packet;
	char path[PATH_MAX];		/* scratch */
};

#define ltt_dump_wants(dump, name) test_bit(ltt_event_##name.index, (dump)->enabled)

/* Never sleeps. There must be room. */
#define ltt_dump_write(dump, name, ...)					\
	do {								\
		if (ltt_dump_wants(dump, name)) {			\
			guard(irqsave)();				\
			ltt_write(name, &(dump)->stream, __VA_ARGS__);	\
		}							\
	} while (0)

#define LTT_DUMP_EVENT(event, description, proto, ...)			\
	PARAMS(LTT_RARE_RECORD(event, PARAMS(proto), __VA_ARGS__)	\
	       LTT_DEFINE_EVENT(event, LTT_EVENT_DEFAULT | LTT_EVENT_STATEDUMP, description))

/* Room for the events about one thing. Making it may sleep. */
bool ltt_dump_has_room(const struct ltt_dump *dump);
int ltt_dump_make_room(struct ltt_dump *dump);

/* Run @fill between the first packet's start and the last one's end. */
int ltt_dump_run(struct ltt_dump *dump, int (*fill)(struct ltt_dump *dump));

#endif /* _LTT_DUMP_WRITER_H */
