// SPDX-License-Identifier: GPL-2.0
/*
 * Saving a flight recorder while it overwrites itself.
 *
 * The newest packets matter most and the oldest go first, so we read from new
 * to old until we meet the writer. A stream needs the other order, and the
 * buffers may be far larger than we should be. So packets are pushed on a stack
 * in a file, and popped into the trace; the stack shrinks as the trace grows.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"
#include "flight.h"

#define STACK_FILE		".packets"

/* A stack this small stays in memory, where a slow disk cannot lose us the race. */
#define STACK_IN_MEMORY_MAX	(8 * MIB)

/* Each packet is followed by its size, as a u32. */
struct stack {
	const struct dir *dir;
	int fd;
	u64 size;
};

struct cursor {
	struct ltt_stats stats;	/* from just before the newest packet was read */
	u64 oldest;		/* sequence number of the last packet read */
	u64 events;
	bool done;
};

static int stack_open(struct stack *stack, const struct session *session, const struct dir *dir)
{
	const struct ltt_config *config = &session->config;
	u64 most = (u64)config->subbuf_size * config->nr_subbufs * session_cpus(session);

	*stack = (struct stack){ .dir = dir, .fd = -1 };
	if (most <= STACK_IN_MEMORY_MAX)
		stack->fd = memfd_create("packets", MFD_CLOEXEC);
	if (stack->fd < 0)
		stack->fd = dir_create_file(dir, STACK_FILE);
	return stack->fd < 0 ? -1 : 0;
}

static void stack_close(struct stack *stack)
{
	close_fd(&stack->fd);
	unlinkat(stack->dir->fd, STACK_FILE, 0);
}

static int push(struct stack *stack, const struct ltt_packet *packet)
{
	u32 size = packet_bytes(packet);

	if (write_at(stack->fd, packet, size, stack->size) ||
	    write_at(stack->fd, &size, sizeof(size), stack->size + size))
		return fail("cannot write to %s: %m", stack->dir->path);
	stack->size += size + sizeof(size);
	return 0;
}

static int pop(struct stack *stack, struct session *session)
{
	struct ltt_packet *packet = session->packet;
	u32 size;

	stack->size -= sizeof(size);
	if (read_at(stack->fd, &size, sizeof(size), stack->size))
		goto unreadable;

	/* The file belongs to the trace's owner, who may not be root. */
	if (size < sizeof(*packet) || size > min_u64(session->config.subbuf_size, stack->size))
		goto changed;
	stack->size -= size;
	if (read_at(stack->fd, packet, size, stack->size) || ftruncate(stack->fd, stack->size))
		goto unreadable;
	if (packet_bytes(packet) != size || packet->stream_instance_id >= session_cpus(session))
		goto changed;
	return 0;

unreadable:
	return fail("cannot read back %s/%s: %m", stack->dir->path, STACK_FILE);
changed:
	return fail("%s/%s was changed while in use", stack->dir->path, STACK_FILE);
}

/* Take one packet from a CPU: its newest, then each time the one before. */
static int step_back(struct session *session, struct stack *stack, u32 cpu, struct cursor *cursor)
{
	int found;

	if (!cursor->oldest && session_stats(session, cpu, &cursor->stats))
		return -1;
	found = session_read(session, cpu, cursor->oldest ? cursor->oldest - 1 : 0);
	if (found <= 0) {
		cursor->done = true;
		return found;
	}
	cursor->oldest = session->packet->packet_seq_num;
	cursor->events += session->packet->event_count;
	cursor->done = cursor->oldest == 1;
	return push(stack, session->packet);
}

static int gather(struct session *session, struct stack *stack, struct cursor *cursors)
{
	bool more;

	do {
		more = false;
		for (u32 cpu = 0; cpu < session_cpus(session); cpu++) {
			if (!cursors[cpu].done && step_back(session, stack, cpu, &cursors[cpu]))
				return -1;
			more |= !cursors[cpu].done;
		}
	} while (more);
	return 0;
}

static int write_streams(struct session *session, struct trace *trace, struct cursor *cursors)
{
	struct stack stack;
	int error;

	if (stack_open(&stack, session, trace->dir))
		return -1;

	/* Even if the disk fills, what we have by then is worth having. */
	error = gather(session, &stack, cursors);
	while (stack.size) {
		if (pop(&stack, session) || trace_write(trace, session->packet)) {
			error = -1;
			break;
		}
	}
	stack_close(&stack);

	for (u32 cpu = 0; !error && cpu < session_cpus(session); cpu++)
		error = trace_write_losses(trace, cpu, cursors[cpu].stats.lost);
	return error;
}

/* Exact once stopped. While running, short by the events of the moment it takes to read. */
static u64 count_overwritten(const struct cursor *cursors, u32 nr_cpus)
{
	u64 count = 0;

	for (const struct cursor *cursor = cursors; cursor < cursors + nr_cpus; cursor++)
		if (cursor->oldest > 1 && cursor->stats.events > cursor->events)
			count += cursor->stats.events - cursor->events;
	return count;
}

static void format_env(char *env, size_t size, u64 overwritten, const struct ltt_trigger *trigger)
{
	int used = snprintf(env, size, "\toverwritten = %" PRIu64 ";\n", overwritten);

	if (trigger)
		snprintf(env + used, size - used,
			 "\ttrigger = \"%s\";\n\ttrigger_tid = %d;\n"
			 "\ttrigger_time = %" PRIu64 ";\n\ttrigger_value = %" PRIu64 ";\n",
			 trigger->type == LTT_RULE_SLOW ? "slow" : "killed", trigger->tid,
			 (u64)trigger->time, (u64)trigger->value);
}

int flight_save(struct session *session, struct trace *trace, const struct ltt_trigger *trigger,
		u64 *overwritten)
{
	struct cursor *cursors = calloc(session_cpus(session), sizeof(*cursors));
	char env[256];
	int error, state;

	if (!cursors)
		return fail("out of memory");
	error = write_streams(session, trace, cursors);
	*overwritten = count_overwritten(cursors, session_cpus(session));
	free(cursors);
	if (error)
		return -1;

	state = trace_begin_state(trace);
	if (state < 0 || trace_end_state(trace, session_dump(session, state)) || trace_sync(trace))
		return -1;
	format_env(env, sizeof(env), *overwritten, trigger);
	return trace_end(trace, session->metadata, env);
}
