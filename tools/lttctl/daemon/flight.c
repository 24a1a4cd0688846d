// SPDX-License-Identifier: GPL-2.0
/*
 * Saving a flight recorder while it overwrites itself.
 *
 * The newest packets matter most and the oldest go first, so we read from new
 * to old until we meet the writer. A stream needs the other order, and the
 * buffers may be far larger than we should be. So packets are pushed on a stack
 * in a file, and popped into the trace; the stack shrinks as the trace grows.
 *
 * The state dump has to lie within the time that the CPUs cover, but it can take
 * longer than the buffers last. So there are two such walks: one saves the past
 * before the dump, and one adds the present after it, if that still joins on.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "error.h"
#include "flight.h"

/* Stacks this small stay in memory, where a slow disk cannot lose us the race. */
#define STACK_IN_MEMORY_MAX	(8 * MIB)

/* Each packet is followed by its size, as a u32. */
struct stack {
	const struct dir *dir;
	const char *name;
	int fd;
	u64 size;
	bool on_disk;
};

/* One CPU's part in a walk. Sequence numbers are 0 until a packet has been read. */
struct cursor {
	struct ltt_stats stats;	/* from just before the newest packet was read */
	u64 newest;
	u64 oldest;
	u64 goal;		/* go no further back than this */
	u64 written;		/* events */
	bool done;
};

struct walk {
	struct stack stack;
	struct cursor *cursors;
};

struct saver {
	struct session *session;
	struct trace *trace;
	struct walk past;
	struct walk present;
};

static bool reached_goal(const struct cursor *cursor)
{
	return cursor->oldest == (cursor->goal ?: 1);
}

static int stack_open(struct stack *stack, bool in_memory)
{
	if (in_memory)
		stack->fd = memfd_create(stack->name, MFD_CLOEXEC);
	if (stack->fd < 0) {
		stack->fd = dir_claim_file(stack->dir, stack->name);
		stack->on_disk = stack->fd >= 0;
	}
	return stack->fd < 0 ? -1 : 0;
}

static void stack_close(struct stack *stack)
{
	close_fd(&stack->fd);
	if (stack->on_disk)
		unlinkat(stack->dir->fd, stack->name, 0);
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
	return fail("cannot read back %s/%s: %m", stack->dir->path, stack->name);
changed:
	return fail("%s/%s was changed while in use", stack->dir->path, stack->name);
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
	cursor->newest = cursor->newest ?: cursor->oldest;
	cursor->done = reached_goal(cursor);
	return push(stack, session->packet);
}

static int walk_back(struct session *session, struct walk *walk)
{
	bool more;

	do {
		more = false;
		for (u32 cpu = 0; cpu < session_cpus(session); cpu++) {
			struct cursor *cursor = &walk->cursors[cpu];

			if (!cursor->done && step_back(session, &walk->stack, cpu, cursor))
				return -1;
			more |= !cursor->done;
		}
	} while (more);
	return 0;
}

static int gather(struct saver *saver, bool stop)
{
	struct session *session = saver->session;
	int state;

	if (walk_back(session, &saver->past))
		return -1;

	state = trace_begin_state(saver->trace);
	if (state < 0 || trace_end_state(saver->trace, session_dump(session, state)))
		return -1;
	if (stop && session_set_running(session, false))
		return -1;

	/* The newest packet of the past was still open, so it is read again. */
	for (u32 cpu = 0; cpu < session_cpus(session); cpu++)
		saver->present.cursors[cpu].goal = saver->past.cursors[cpu].newest;
	return walk_back(session, &saver->present);
}

/* Where the two walks join, the present takes over; elsewhere it is left out. */
static bool is_in_present(const struct saver *saver, const struct ltt_packet *packet)
{
	const struct cursor *present = &saver->present.cursors[packet->stream_instance_id];

	return reached_goal(present) && packet->packet_seq_num >= present->oldest;
}

static int write_walk(struct saver *saver, struct walk *walk)
{
	struct ltt_packet *packet = saver->session->packet;

	while (walk->stack.size) {
		if (pop(&walk->stack, saver->session))
			return -1;
		if (is_in_present(saver, packet) != (walk == &saver->present))
			continue;
		walk->cursors[packet->stream_instance_id].written += packet->event_count;
		if (trace_write(saver->trace, packet))
			return -1;
	}
	return 0;
}

static int write_counts(struct saver *saver, u64 *overwritten)
{
	for (u32 cpu = 0; cpu < session_cpus(saver->session); cpu++) {
		const struct cursor *past = &saver->past.cursors[cpu];
		const struct cursor *present = &saver->present.cursors[cpu];
		const struct ltt_stats *stats = &(reached_goal(present) ? present : past)->stats;
		u64 written = past->written + present->written;

		/* While running, this is short by the events of the moment it takes to read. */
		if (past->oldest > 1 && stats->events > written)
			*overwritten += stats->events - written;
		if (trace_write_losses(saver->trace, cpu, stats->lost))
			return -1;
	}
	return 0;
}

static int write_streams(struct saver *saver, bool stop, u64 *overwritten)
{
	/* Whatever goes wrong, the packets that we have by then are worth having. */
	int error = gather(saver, stop);

	/* Not earlier, since the buffers are being overwritten. trace_sync() reports a failure. */
	trace_sync_metadata(saver->trace->dir);
	if (write_walk(saver, &saver->past) || write_walk(saver, &saver->present) || error)
		return -1;
	return write_counts(saver, overwritten);
}

static void format_env(char *env, size_t size, u64 overwritten, const struct ltt_trigger *trigger)
{
	int used = snprintf(env, size, "\toverwritten = %" PRIu64 ";\n", overwritten);

	if (trigger)
		snprintf(env + used, size - used,
			 "\ttrigger = \"%s\";\n\ttrigger_tid = %d;\n"
			 "\ttrigger_time = %" PRIu64 ";\n\ttrigger_value = %" PRIu64 ";\n",
			 trigger->type == LTT_RULE_SLOW ? "slow" :
			 trigger->type == LTT_RULE_LOOP ? "loop" : "killed", trigger->tid,
			 (u64)trigger->time, (u64)trigger->value);
}

int flight_save(struct session *session, struct trace *trace, const struct ltt_trigger *trigger,
		bool stop, u64 *overwritten)
{
	const struct ltt_config *config = &session->config;
	u64 most = (u64)config->subbuf_size * config->nr_subbufs * session_cpus(session);
	struct cursor *cursors = calloc(2 * (size_t)session_cpus(session), sizeof(*cursors));
	struct saver saver = {
		.session = session,
		.trace = trace,
		.past = { { trace->dir, ".past", -1, 0, false }, cursors },
		.present = { { trace->dir, ".present", -1, 0, false },
			     cursors + session_cpus(session) },
	};
	char env[256 + WALLCLOCK_ENV_SIZE];
	int error;

	if (!cursors)
		return fail("out of memory");
	*overwritten = 0;
	error = session_date_metadata(session) ||
		stack_open(&saver.past.stack, most <= STACK_IN_MEMORY_MAX) ||
		stack_open(&saver.present.stack, 2 * most <= STACK_IN_MEMORY_MAX) ||
		write_streams(&saver, stop, overwritten);
	stack_close(&saver.past.stack);
	stack_close(&saver.present.stack);
	free(cursors);
	if (error || trace_sync(trace))
		return -1;

	format_env(env, sizeof(env), *overwritten, trigger);
	if (session->clock.step_time)
		wallclock_env(&session->clock, session->clock.step, env + strlen(env));
	return trace_end(trace, session->metadata, env);
}
