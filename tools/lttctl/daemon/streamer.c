// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "error.h"
#include "lib/offset.h"
#include "streamer.h"

#define NEVER		UINT64_MAX
#define UNLIMITED	UINT64_MAX

/* What the marks of completeness add to the metadata, and a packet to the indexes, at most. */
#define ENV_BYTES(cpus)	(192 + WALLCLOCK_ENV_SIZE + 32 * (u64)(cpus))

static u64 after(u64 interval)
{
	return interval ? now_ns() + interval : NEVER;
}

static bool rotates(const struct streamer *streamer)
{
	return streamer->options->rotate_size || streamer->options->rotate_time;
}

static u64 trace_size(const struct trace *trace)
{
	return trace->bytes + trace->state_bytes + trace_overhead(trace);
}

/* What a chunk takes besides the CPUs' streams. At its end, its metadata exists twice. */
static u64 fixed_bytes(const struct streamer *streamer)
{
	const struct trace *trace = &streamer->trace;

	return streamer->last_state_bytes + trace_overhead(trace) + trace->metadata_bytes +
	       ENV_BYTES(trace->nr_cpus);
}

static int make_room(struct streamer *streamer, u64 stream_bytes)
{
	return chunks_make_room(&streamer->chunks, stream_bytes + fixed_bytes(streamer));
}

/*
 * A chunk grows past --rotate-size while its dump is being taken, and by what
 * the buffers hold at the cut. Under a cap, it takes no more packets once its
 * streams have this many bytes, so that the chunk alone stays below the cap.
 * However large its dump, it gets a sixteenth of the cap, or no event would be kept.
 */
static u64 hard_limit(const struct streamer *streamer)
{
	const u64 cap = streamer->options->max_disk;
	u64 reserved = fixed_bytes(streamer) + streamer->session->config.subbuf_size;

	if (!cap)
		return UNLIMITED;
	return max_u64(min_u64(cap - min_u64(reserved, cap), cap / 2), cap / 16);
}

/* Put the CPU's next packet into the batch. Returns 1 if there is to be no other in this pass. */
static int take_packet(struct streamer *streamer, u32 cpu, u64 until)
{
	struct streamer_cpu *state = &streamer->cpus[cpu];
	u64 reported = streamer->trace.streams[cpu].last.events_discarded;
	const struct ltt_packet *packet;
	int found = batch_add(&streamer->batch, cpu, &packet);

	if (found <= 0) {
		/* Losses show only in the next packet, which is still part of this burst. */
		state->caught_up = true;
		return found ?: 1;
	}
	if (state->caught_up && packet->events_discarded == reported)
		state->backlog = 0;
	state->caught_up = false;
	state->backlog += packet->events_discarded - reported;
	streamer->worst_backlog = max_u64(streamer->worst_backlog, state->backlog);
	return packet->timestamp_end >= until;
}

static u64 bytes_with_batch(const struct streamer *streamer)
{
	return streamer->trace.bytes + streamer->batch.bytes;
}

static int save_batch(struct streamer *streamer)
{
	if (!streamer->batch.count)
		return 0;
	return make_room(streamer, bytes_with_batch(streamer)) ?: batch_save(&streamer->batch);
}

/*
 * Write the packets that were closed by the time @until, taking the CPUs in
 * turn. The rounds are bounded, so that a busy system cannot keep us here.
 * Returns 1 if it stopped because the streams reached @limit bytes, else 0 or -1.
 */
static int drain(struct streamer *streamer, u64 until, u64 limit)
{
	struct session *session = streamer->session;
	u32 left = session_cpus(session);

	for (u32 cpu = 0; cpu < session_cpus(session); cpu++)
		streamer->cpus[cpu].drained = false;

	for (u32 round = 0; left && round < session->config.nr_subbufs; round++) {
		for (u32 cpu = 0; cpu < session_cpus(session); cpu++) {
			int last;

			if (streamer->cpus[cpu].drained)
				continue;
			if ((batch_is_full(&streamer->batch) ||
			     bytes_with_batch(streamer) >= limit) &&
			    save_batch(streamer))
				return -1;
			if (streamer->trace.bytes >= limit)
				return 1;
			last = take_packet(streamer, cpu, until);
			if (last < 0)
				return -1;
			streamer->cpus[cpu].drained = last;
			left -= last;
		}
		if (save_batch(streamer))
			return -1;
	}
	return 0;
}

/* Mark the last chunk complete, unless that is done or the chunk has been deleted. Sets errno. */
static int commit_previous_chunk(struct chunks *chunks)
{
	int error = chunks->previous.fd >= 0 && trace_commit_metadata(&chunks->previous) &&
		    errno != ENOENT;

	dir_close(&chunks->previous);
	return -error;
}

struct dump {
	struct streamer *streamer;
	int file;
	int done;	/* an eventfd */
	int result;
	int sync_errno;
};

static void *dump_thread(void *argument)
{
	struct dump *dump = argument;
	struct streamer *streamer = dump->streamer;

	dump->result = session_dump(streamer->session, dump->file);
	if (commit_previous_chunk(&streamer->chunks) || trace_sync_metadata(streamer->trace.dir))
		dump->sync_errno = errno;
	eventfd_write(dump->done, 1);
	return NULL;
}

static int drain_until_readable(struct streamer *streamer, int fd)
{
	struct pollfd fds[] = {
		{ .fd = fd, .events = POLLIN },
		{ .fd = streamer->session->device.fd, .events = POLLIN },
	};
	int result = 0;

	while (!result && !fds[0].revents) {
		if (poll(fds, ARRAY_SIZE(fds), -1) < 0 && errno != EINTR)
			return fail("cannot wait for packets: %m");
		result = drain(streamer, NEVER, hard_limit(streamer));
	}
	return result < 0 ? -1 : 0;
}

/* A dump, or a wait for the disk, can take longer than the buffers last. A thread does both. */
static int dump_state(struct streamer *streamer)
{
	struct dump dump = { .streamer = streamer };
	pthread_t thread;
	int error;

	dump.file = trace_begin_state(&streamer->trace);
	if (dump.file < 0)
		return -1;
	dump.done = eventfd(0, EFD_CLOEXEC);
	if (dump.done < 0)
		return fail("cannot start the state dump: %m");
	error = pthread_create(&thread, NULL, dump_thread, &dump);
	if (error) {
		close_fd(&dump.done);
		return fail("cannot start the state dump: %s", strerror(error));
	}

	error = drain_until_readable(streamer, dump.done);
	pthread_join(thread, NULL);
	close_fd(&dump.done);
	if (trace_end_state(&streamer->trace, dump.result) || error)
		return -1;
	if (dump.sync_errno)
		return fail("cannot write the metadata in %s: %s", streamer->chunks.parent->path,
			    strerror(dump.sync_errno));
	streamer->last_state_bytes = streamer->trace.state_bytes;
	return make_room(streamer, streamer->trace.bytes);
}

static int begin_trace(struct streamer *streamer)
{
	const struct dir *dir = streamer->chunks.parent;

	if (rotates(streamer)) {
		if (make_room(streamer, 0) || chunks_begin(&streamer->chunks))
			return -1;
		dir = &streamer->chunks.current;
	}
	if (session_date_metadata(streamer->session))
		return -1;
	streamer->dated = now_ns();
	if (trace_begin(&streamer->trace, dir, streamer->session->metadata) || dump_state(streamer))
		return -1;
	streamer->next_rotation = after(streamer->options->rotate_time);
	return 0;
}

static bool clock_has_stepped(const struct streamer *streamer)
{
	return streamer->session->clock.step_time > streamer->dated;
}

static int end_trace(struct streamer *streamer, bool wait)
{
	const struct session *session = streamer->session;
	const struct wallclock *clock = &session->clock;
	char env[WALLCLOCK_ENV_SIZE] = "";

	if (clock_has_stepped(streamer))
		wallclock_env(clock, clock->offset - metadata_offset(session->metadata), env);
	return (wait ? trace_end : trace_close)(&streamer->trace, session->metadata, env);
}

static int rotate(struct streamer *streamer)
{
	struct session *session = streamer->session;
	struct trace *trace = &streamer->trace;
	u64 cut = now_ns();

	/* Empty packets too, so that the chunk covers idle CPUs to its end. */
	if (session->running && (session_flush(session, LTT_FLUSH_EMPTY) ||
				 drain(streamer, cut, hard_limit(streamer)) < 0))
		return -1;

	/* The buffers would overflow while we waited, so the next dump's thread commits this. */
	if (end_trace(streamer, false) || chunks_end(&streamer->chunks, trace_size(trace)))
		return -1;
	streamer->earlier_events += trace->events;
	streamer->earlier_bytes += trace->bytes + trace->state_bytes;
	streamer->last_stream_bytes = trace->bytes;
	trace_next_chunk(trace);
	return begin_trace(streamer);
}

int streamer_start(struct streamer *streamer, struct session *session,
		   const struct options *options, const struct dir *dir)
{
	*streamer = (struct streamer){
		.session = session,
		.options = options,
		.next_flush = after(options->flush_interval),
	};
	chunks_init(&streamer->chunks, dir, options->max_disk);
	streamer->cpus = calloc(session_cpus(session), sizeof(*streamer->cpus));
	if (!streamer->cpus)
		return fail("out of memory");
	if (trace_init(&streamer->trace, session_cpus(session), options->compress) ||
	    batch_init(&streamer->batch, session, &streamer->trace))
		return -1;
	return begin_trace(streamer);
}

void streamer_free(struct streamer *streamer)
{
	/* The next chunk may have failed before its dump. */
	commit_previous_chunk(&streamer->chunks);
	trace_free(&streamer->trace);
	chunks_free(&streamer->chunks);
	batch_free(&streamer->batch);
	free(streamer->cpus);
	streamer->cpus = NULL;
}

int streamer_work(struct streamer *streamer)
{
	const struct options *options = streamer->options;
	int full;

	if (now_ns() >= streamer->next_flush) {
		streamer->next_flush = after(options->flush_interval);
		if (session_flush(streamer->session, 0))
			return -1;
	}

	full = drain(streamer, NEVER, min_u64(options->rotate_size ?: UNLIMITED,
					      hard_limit(streamer)));
	if (full < 0)
		return -1;
	/* A chunk has one offset, so what follows a step belongs in the next. */
	if (full || now_ns() >= streamer->next_rotation ||
	    (rotates(streamer) && clock_has_stepped(streamer)))
		return rotate(streamer);
	return 0;
}

u64 streamer_deadline(const struct streamer *streamer)
{
	return min_u64(streamer->next_flush, streamer->next_rotation);
}

static int drain_all(struct streamer *streamer)
{
	int full;

	while ((full = drain(streamer, NEVER, hard_limit(streamer))) > 0)
		if (rotate(streamer))
			return -1;
	return full;
}

int streamer_empty(struct streamer *streamer)
{
	/* Only a drained buffer has room for the packet that reports the last losses. */
	if (drain_all(streamer) || session_flush(streamer->session, 0))
		return -1;
	return drain_all(streamer);
}

int streamer_finish(struct streamer *streamer)
{
	if (streamer_empty(streamer) || trace_sync(&streamer->trace))
		return -1;
	return end_trace(streamer, true);
}

bool streamer_dumps_dominate(const struct streamer *streamer)
{
	const struct options *options = streamer->options;

	/* --rotate-time may end chunks early, which matters once the cap is reached. */
	u64 events = streamer->chunks.deleted ? streamer->last_stream_bytes : options->rotate_size;

	return options->max_disk && streamer->last_state_bytes > events;
}

u64 streamer_events(const struct streamer *streamer)
{
	return streamer->earlier_events + streamer->trace.events;
}

u64 streamer_bytes(const struct streamer *streamer)
{
	return streamer->earlier_bytes + streamer->trace.bytes + streamer->trace.state_bytes;
}
