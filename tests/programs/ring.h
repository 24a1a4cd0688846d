/* SPDX-License-Identifier: GPL-2.0 */
/* An io_uring that takes one request at a time. Debian has no liburing for every target. */
#ifndef RING_H
#define RING_H

#include <linux/io_uring.h>
#include <stdint.h>
#include <sys/mman.h>

#include "truth.h"

#define RING_ENTRIES	8
#define RING_BYTES	4096

#define REQUEST(op, ...)	((struct io_uring_sqe){ .opcode = op, __VA_ARGS__ })

struct ring {
	int fd;
	struct io_uring_params layout;
	char *queues;
	struct io_uring_sqe *requests;
};

#define ring_word(ring, name)	((unsigned int *)((ring)->queues + (ring)->layout.name))

static inline void *ring_map(struct ring *ring, off_t part)
{
	return (void *)must(mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_POPULATE, ring->fd, part));
}

static inline void ring_open(struct ring *ring, unsigned int flags)
{
	ring->layout = (struct io_uring_params){ .flags = flags };
	ring->fd = must(syscall(SYS_io_uring_setup, RING_ENTRIES, &ring->layout));
	ring->queues = ring_map(ring, IORING_OFF_SQ_RING);
	ring->requests = ring_map(ring, IORING_OFF_SQES);
}

static inline void ring_close(struct ring *ring)
{
	munmap(ring->requests, RING_BYTES);
	munmap(ring->queues, RING_BYTES);
	close(ring->fd);
}

static inline void ring_register(struct ring *ring, int what, const void *data, int count)
{
	must(syscall(SYS_io_uring_register, ring->fd, what, data, count));
}

static inline void ring_submit(struct ring *ring, struct io_uring_sqe request)
{
	unsigned int *tail = ring_word(ring, sq_off.tail), slot = *tail % RING_ENTRIES;

	ring->requests[slot] = request;
	ring_word(ring, sq_off.array)[slot] = slot;
	__atomic_store_n(tail, *tail + 1, __ATOMIC_RELEASE);
	must(syscall(SYS_io_uring_enter, ring->fd, 1, 0, IORING_ENTER_SQ_WAKEUP, NULL, 0L));
}

/* The next completion, as syscall() would return it. */
static inline long ring_reap(struct ring *ring)
{
	struct io_uring_cqe *completions = (void *)ring_word(ring, cq_off.cqes);
	unsigned int *head = ring_word(ring, cq_off.head);
	int ret;

	while (__atomic_load_n(ring_word(ring, cq_off.tail), __ATOMIC_ACQUIRE) == *head)
		must(syscall(SYS_io_uring_enter, ring->fd, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0L));
	ret = completions[*head % ring->layout.cq_entries].res;
	__atomic_store_n(head, *head + 1, __ATOMIC_RELEASE);
	errno = -ret;
	return ret < 0 ? -1 : ret;
}

#endif /* RING_H */
