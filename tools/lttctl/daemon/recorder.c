// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "flight.h"
#include "lib/names.h"
#include "recorder.h"
#include "registry.h"
#include "text.h"

/* A trigger that fires all the time must not make us a load on the system. */
#define TRIGGER_INTERVAL	NSEC_PER_SEC

#define RATE_INTERVAL		NSEC_PER_SEC

static bool is_live(const struct recorder *recorder)
{
	return recorder->session.device.fd >= 0;
}

static int check_live(const struct recorder *recorder)
{
	if (is_live(recorder))
		return 0;
	return fail("session '%s' has failed: %s", recorder->status.name, recorder->status.error);
}

static void update_counts(struct recorder *recorder)
{
	struct status *status = &recorder->status;
	struct ltt_stats stats;

	status->events = 0;
	status->bytes = 0;
	status->lost = 0;
	status->lost_nested = 0;
	status->fullest = 0;
	for (u32 cpu = 0; cpu < status->nr_cpus; cpu++) {
		if (session_stats(&recorder->session, cpu, &stats))
			continue;
		status->events += stats.events;
		status->bytes += stats.bytes;
		status->lost += stats.lost;
		status->lost_nested += stats.lost_nested;
		status->fullest = max_u64(status->fullest, stats.bytes_held);
	}
}

/* The rate is over the last second or two; in an idle daemon, since it last woke. */
static void update_rate(struct recorder *recorder, u64 now)
{
	struct rate_sample *samples = recorder->samples;
	struct status *status = &recorder->status;

	if (now - samples[1].time >= RATE_INTERVAL) {
		samples[0] = samples[1];
		samples[1] = (struct rate_sample){ now, status->events };
	}
	status->rate = (double)(status->events - samples[0].events) * NSEC_PER_SEC /
		       max_u64(now - samples[0].time, 1);
}

static void warn_of_dumps(struct recorder *recorder)
{
	const struct streamer *streamer = &recorder->streamer;

	if (streamer->session && streamer_dumps_dominate(streamer))
		snprintf(recorder->warning, sizeof(recorder->warning),
			 "state dumps of %s each take most of --max-disk; %s",
			 size_text(streamer->last_state_bytes).text,
			 "raise it, rotate less often, or leave statedump_fd out of --events");
}

const struct status *recorder_status(struct recorder *recorder)
{
	const struct streamer *streamer = &recorder->streamer;
	struct status *status = &recorder->status;
	u64 now = now_ns();

	if (!is_live(recorder))
		return status;

	update_counts(recorder);
	update_rate(recorder, now);
	status->elapsed = now - recorder->start_time;
	status->state = recorder->session.running ? STATE_RECORDING : STATE_PAUSED;
	if (status->flight) {
		status->written.events = recorder->flight.events;
		status->written.bytes = recorder->flight.bytes + recorder->flight.state_bytes;
	} else {
		status->written.events = streamer_events(streamer);
		status->written.bytes = streamer_bytes(streamer);
		status->worst_backlog = streamer->worst_backlog;
		status->chunks = streamer->chunks.count;
		status->chunks_deleted = streamer->chunks.deleted;
		warn_of_dumps(recorder);
	}
	return status;
}

static void release(struct recorder *recorder, enum state state)
{
	recorder_status(recorder);
	recorder->status.state = state;
	recorder->status.rate = 0;
	recorder->status.fullest = 0;
	if (recorder->streamer.session)
		streamer_free(&recorder->streamer);
	trace_free(&recorder->flight);
	session_close(&recorder->session);
	dir_abandon(&recorder->dir);
}

/* The trace cannot go on. Spare the system the cost of tracing, and keep the reason. */
static int give_up(struct recorder *recorder)
{
	copy_string(recorder->status.error, last_error(), sizeof(recorder->status.error));
	release(recorder, STATE_FAILED);
	return fail("%s", recorder->status.error);
}

static void warn_of_clock(struct recorder *recorder)
{
	char name[LTT_NAME_SIZE];

	if (!read_line("/sys/devices/system/clocksource/clocksource0/current_clocksource", name,
		       sizeof(name)))
		copy_string(name, "in use", sizeof(name));
	snprintf(recorder->warning, sizeof(recorder->warning),
		 "the clock source %s cannot be read inline, so each event costs about twice as much, or more",
		 name);
}

static int describe_session(struct recorder *recorder)
{
	const struct session *session = &recorder->session;
	struct status *status = &recorder->status;

	copy_string(status->filter, recorder->options->filter, sizeof(status->filter));
	copy_string(status->written.path, recorder->dir.path, sizeof(status->written.path));
	status->pid = getpid();
	status->flight = session_is_flight(session);
	status->boot = recorder->options->adopt;
	status->nr_cpus = session_cpus(session);
	status->subbuf_size = session->config.subbuf_size;
	status->nr_subbufs = session->config.nr_subbufs;
	status->memory_limit = session->device.info.memory_limit;

	if (session_has_slow_clock(session))
		warn_of_clock(recorder);

	recorder->start_time = now_ns();
	recorder->samples[0].time = recorder->start_time;
	recorder->samples[1].time = recorder->start_time;
	return session_get_events(session, &status->enabled);
}

static int begin_output(struct recorder *recorder)
{
	struct session *session = &recorder->session;

	if (!session_is_flight(session))
		return streamer_start(&recorder->streamer, session, recorder->options,
				      &recorder->dir);
	if (trace_init(&recorder->flight, session_cpus(session), recorder->options->compress))
		return -1;
	return trace_begin(&recorder->flight, &recorder->dir, session->metadata) ?:
	       trace_sync(&recorder->flight);
}

int recorder_start(struct recorder *recorder, const struct options *options)
{
	const char *name = options->config.name;
	struct dir *dir = &recorder->dir;

	*recorder = (struct recorder){ .options = options, .session.device.fd = -1 };
	copy_string(recorder->status.name, name, sizeof(recorder->status.name));

	/* The directory first: a boot session that we took and then dropped would be gone. */
	if (options->output ? dir_create(dir, options->output) : dir_create_default(dir, name))
		return -1;
	if (registry_note_trace(name, dir) || session_open(&recorder->session, options) ||
	    describe_session(recorder) || begin_output(recorder))
		return give_up(recorder);
	return 0;
}

static int save_snapshot(struct recorder *recorder, const struct dir *dir,
			 const struct ltt_trigger *trigger, struct written *written)
{
	struct session *session = &recorder->session;
	struct dir own = { .fd = -1 };
	struct trace trace;
	int error;

	if (!dir) {
		if (dir_create_numbered(&own, &recorder->dir, PREFIX_SNAPSHOT, 1,
					&recorder->last_snapshot))
			return -1;
		dir = &own;
	}

	error = trace_init(&trace, session_cpus(session), recorder->options->compress) ||
		session_date_metadata(session) || trace_begin(&trace, dir, session->metadata) ||
		flight_save(session, &trace, trigger, false, &written->overwritten);
	copy_string(written->path, dir->path, sizeof(written->path));
	written->events = trace.events;
	written->bytes = trace.bytes + trace.state_bytes;
	trace_free(&trace);
	dir_abandon(&own);
	if (error)
		return -1;
	recorder->status.snapshots++;
	return 0;
}

int recorder_snapshot(struct recorder *recorder, const struct dir *dir, struct written *written)
{
	if (check_live(recorder))
		return -1;
	if (!recorder->status.flight)
		return fail("session '%s' was started without --flight; its events are in %s",
			    recorder->status.name, recorder->dir.path);
	if (save_snapshot(recorder, dir, NULL, written))
		return -1;
	recorder->rescued = recorder->unsaved;
	return 0;
}

/* The recorder outlives a snapshot that fails: the next may find room. */
static void heed_trigger(struct recorder *recorder)
{
	struct status *status = &recorder->status;
	struct ltt_trigger trigger;
	struct written written;

	if (!session_take_trigger(&recorder->session, &trigger))
		return;
	if (++status->triggers > recorder->options->max_snapshots)
		status->triggers_ignored++;
	else if (save_snapshot(recorder, NULL, &trigger, &written))
		copy_string(status->error, last_error(), sizeof(status->error));
	recorder->next_trigger = now_ns() + TRIGGER_INTERVAL;
}

u64 recorder_wait(const struct recorder *recorder, struct pollfd *poll, int *clock_fd)
{
	const struct session *session = &recorder->session;

	*clock_fd = is_live(recorder) ? session->clock.fd : -1;
	*poll = (struct pollfd){ .fd = -1 };
	if (!session->running)
		return UINT64_MAX;
	if (now_ns() < recorder->next_trigger)
		return recorder->next_trigger;

	poll->fd = session->device.fd;
	poll->events = session_is_flight(session) ? POLLPRI : POLLIN;
	return session_is_flight(session) ? UINT64_MAX : streamer_deadline(&recorder->streamer);
}

void recorder_check_output(struct recorder *recorder)
{
	const char *metadata = recorder->session.metadata;

	if (!is_live(recorder))
		return;
	if (!recorder->status.flight) {
		if (trace_check(&recorder->streamer.trace, metadata))
			give_up(recorder);
	} else if (!recorder->unsaved && trace_check(&recorder->flight, metadata)) {
		/* Its events are still in memory, and can go elsewhere. */
		set_error("%s; 'lttctl snapshot %s -o DIR' can still save the events", last_error(),
			  recorder->status.name);
		copy_string(recorder->warning, last_error(), sizeof(recorder->warning));
	}
}

void recorder_work(struct recorder *recorder)
{
	u64 now = now_ns();

	if (is_live(recorder))
		wallclock_update(&recorder->session.clock);
	if (!recorder->session.running)
		return;
	if (now - recorder->samples[1].time >= RATE_INTERVAL) {
		recorder_status(recorder);
		recorder_check_output(recorder);
		if (!is_live(recorder))
			return;
	}

	if (!recorder->status.flight) {
		if (streamer_work(&recorder->streamer))
			give_up(recorder);
	} else if (now >= recorder->next_trigger) {
		heed_trigger(recorder);
	}
}

static void forget_failed_stop(struct recorder *recorder)
{
	if (recorder->unsaved)
		recorder->warning[0] = '\0';
	recorder->unsaved = false;
	recorder->rescued = false;
}

int recorder_set_running(struct recorder *recorder, bool running)
{
	struct session *session = &recorder->session;

	if (check_live(recorder))
		return -1;
	if (running == session->running)
		return fail("session '%s' is %s paused", recorder->status.name,
			    running ? "not" : "already");
	if (session_set_running(session, running))
		return -1;

	if (running) {
		forget_failed_stop(recorder);
		return 0;
	}
	if (session_is_flight(session))
		heed_trigger(recorder);
	else if (streamer_empty(&recorder->streamer))
		return give_up(recorder);
	return 0;
}

int recorder_change_events(struct recorder *recorder, const struct ltt_event_set *events,
			   bool enable)
{
	struct status *status = &recorder->status;
	struct trace *trace = status->flight ? &recorder->flight : &recorder->streamer.trace;
	struct ltt_event_set set = status->enabled;

	for (size_t i = 0; i < ARRAY_SIZE(set.bits); i++)
		set.bits[i] =
			enable ? set.bits[i] | events->bits[i] : set.bits[i] & ~events->bits[i];
	if (check_live(recorder) || session_set_events(&recorder->session, &set))
		return -1;
	status->enabled = set;
	return trace_update_metadata(trace, recorder->session.metadata) ? give_up(recorder) : 0;
}

static int finish(struct recorder *recorder)
{
	struct session *session = &recorder->session;

	if (!session_is_flight(session))
		return session_set_running(session, false) ?: streamer_finish(&recorder->streamer);

	heed_trigger(recorder);
	trace_drop_streams(&recorder->flight);
	return flight_save(session, &recorder->flight, NULL, true,
			   &recorder->status.written.overwritten);
}

/* The buffers hold the only copy of the events. Pause, so that none is overwritten. */
static int keep_unsaved(struct recorder *recorder)
{
	const char *name = recorder->status.name;
	char cause[ERROR_SIZE];

	copy_string(cause, last_error(), sizeof(cause));
	session_set_running(&recorder->session, false);
	recorder->unsaved = true;
	set_error("stop failed: %s; 'lttctl snapshot %s -o DIR' can still save the events", cause,
		  name);
	copy_string(recorder->warning, last_error(), sizeof(recorder->warning));
	return fail("%s", cause);
}

int recorder_stop(struct recorder *recorder, bool force)
{
	if (is_live(recorder)) {
		bool may_fail = force || recorder->rescued || !recorder->status.flight;

		forget_failed_stop(recorder);
		if (!finish(recorder))
			release(recorder, STATE_STOPPED);
		else if (may_fail)
			give_up(recorder);
		else
			return keep_unsaved(recorder);
	}
	return recorder->status.error[0] ? fail("%s", recorder->status.error) : 0;
}
