/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A running session, whose packets are read from the kernel into memory.
 *
 * A thread of its own, the collector, has each CPU close its packet at every tick, and adds
 * the packets to that CPU's queue. So bursts are absorbed while the reader is busy or its
 * output blocks. When the queues are full, the kernel's buffers fill, and it counts the loss.
 *
 *   queue:  [kept for a snapshot] -> [being read] -> [unread] -> NULL
 *            ^ first
 */
#ifndef LTTREPORT_TAP_H
#define LTTREPORT_TAP_H

#include <linux/ltt.h>

#include "util.h"

struct tap;

struct tap_packet {
	struct tap_packet *next;
	struct ltt_packet header;
	u8 events[];
};

/* Takes over the device of a session that has not started. Dies of any failure, as all do here. */
struct tap *tap_new(int fd, u32 subbuf_size, u32 nr_subbufs);
void tap_add_pid(struct tap *tap, int pid);
/* Packets stay this long after they have been read, as far as a fixed share of memory allows. */
void tap_keep(struct tap *tap, u64 ns);
/* Returns once events are being recorded, and the state has been dumped. */
void tap_start(struct tap *tap);
/* Any thread may call it. The reader then gets the remaining packets, and the end. */
void tap_stop(struct tap *tap);
/* @function is called between two events: before each wait for packets, and at times if busy. */
void tap_on_pause(struct tap *tap, void (*function)(void *data), void *data);

/* Adds a state dump to its queue, unless the session has stopped. */
void tap_dump(struct tap *tap);
/* Returns once the queues have all that happened until now, or all that they have room for. */
void tap_catch_up(struct tap *tap);

const char *tap_metadata(const struct tap *tap);
u64 tap_begin(const struct tap *tap);
/* Each CPU has the queue of its number, and the dumps have the last one. */
unsigned int tap_queues(const struct tap *tap);

/*
 * The packet of @queue that follows @last, or its oldest if that is NULL. This waits.
 * It gives NULL if the queue is sure to stay empty past *@time, which it then advances;
 * or at the session's end, where *@time becomes TAP_ENDED.
 */
const struct tap_packet *tap_next(struct tap *tap, unsigned int queue,
				  const struct tap_packet *last, u64 *time);
#define TAP_ENDED	G_MAXUINT64
/* The packets before @current have been read for the last time. */
void tap_release(struct tap *tap, unsigned int index, const struct tap_packet *current);
/* Adds all that @queue holds now to @packets. They last until the next tap_release(). */
void tap_list(struct tap *tap, unsigned int queue, GPtrArray *packets);

#endif /* LTTREPORT_TAP_H */
