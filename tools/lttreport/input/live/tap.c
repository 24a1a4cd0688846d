// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/packet.h"
#include "tap.h"

#define TICK_NS		(50 * NSEC_PER_MSEC)
#define LATE_WAIT_NS	(10 * NSEC_PER_SEC)
#define FULL_WAIT_MS	10
/* All queues together may hold this many times one CPU's buffer, and each at least one buffer. */
#define BUFFERS_QUEUED	16
#define MAX_KEPT_BYTES	(64 << 20)
/* As lttctl's daemon has. */
#define COLLECTOR_NICE	(-15)

struct queue {
	struct tap_packet *first, *last;
	const struct tap_packet *unreleased;	/* the first that is; NULL if it is @first */
	size_t bytes;		/* of those that are not released */
	u64 quiet_until;	/* no packet that is yet to come has an event before this */
	u64 events;		/* that have been put into it */
	u64 empty_at;		/* the last tick at which its CPU had neither a packet nor events */
	u64 fed_at;		/* the last tick at which its CPU had a packet; 0 if none */
};

struct tap {
	int fd;
	u32 subbuf_size, nr_subbufs, nr_cpus;
	char *metadata;
	u64 begin, keep;
	void (*pause)(void *data);
	void *pause_data;
	u64 paused_at;
	size_t kept_bytes;

	/* Only the collector uses these. */
	struct ltt_packet *scratch;
	u64 tick, last_tick;	/* when the two latest flushes began */

	GMutex device_lock;	/* held while the reader uses @fd, and to close that */
	GMutex lock;		/* for all that follows */
	GCond changed;
	struct queue *queues;
	size_t bytes;		/* that are not released */
	u64 ticks;		/* that are complete */
	bool stopping, ended;
};

static u64 now_ns(void)
{
	return g_get_monotonic_time() * NSEC_PER_USEC;
}

static int request(const struct tap *tap, unsigned long number, const void *argument,
		   const char *what)
{
	const int result = ioctl(tap->fd, number, argument);

	if (result < 0 && errno != EAGAIN)
		die("cannot %s: %s", what, strerror(errno));
	return result;
}

struct tap *tap_new(int fd, u32 subbuf_size, u32 nr_subbufs)
{
	struct tap *tap = g_new(struct tap, 1);
	struct ltt_info info;

	*tap = (struct tap){ .fd = fd, .subbuf_size = subbuf_size, .nr_subbufs = nr_subbufs };
	request(tap, LTT_IOC_INFO, &info, "use the session");
	tap->nr_cpus = info.nr_cpus;
	tap->queues = g_new0(struct queue, tap_queues(tap));
	tap->scratch = g_malloc(subbuf_size);
	return tap;
}

void tap_add_pid(struct tap *tap, int pid)
{
	request(tap, LTT_IOC_ADD_RULE, &(struct ltt_rule){ .type = LTT_RULE_PID, .value = pid },
		"trace the command");
}

void tap_keep(struct tap *tap, u64 ns)
{
	tap->keep = ns;
}

void tap_on_pause(struct tap *tap, void (*function)(void *data), void *data)
{
	tap->pause = function;
	tap->pause_data = data;
}

const char *tap_metadata(const struct tap *tap)
{
	return tap->metadata;
}

u64 tap_begin(const struct tap *tap)
{
	return tap->begin;
}

unsigned int tap_queues(const struct tap *tap)
{
	return tap->nr_cpus + 1;
}

static size_t size_of(const struct tap_packet *packet)
{
	return offsetof(struct tap_packet, header) + packet_bytes(&packet->header);
}

static void enqueue(struct tap *tap, struct queue *queue, const void *bytes)
{
	struct ltt_packet header;
	struct tap_packet *packet;

	packet_load(&header, bytes);
	packet = g_malloc(offsetof(struct tap_packet, header) + packet_bytes(&header));
	packet->next = NULL;
	memcpy((u8 *)packet + offsetof(struct tap_packet, header), bytes, packet_bytes(&header));

	g_mutex_lock(&tap->lock);
	*(queue->last ? &queue->last->next : &queue->first) = packet;
	queue->last = packet;
	queue->events += header.event_count;
	queue->bytes += size_of(packet);
	tap->bytes += size_of(packet);
	g_cond_signal(&tap->changed);
	g_mutex_unlock(&tap->lock);
}

static bool has_room(struct tap *tap, const struct queue *queue)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&tap->lock);
	const u64 buffer = (u64)tap->subbuf_size * tap->nr_subbufs;

	return tap->stopping || queue->bytes < buffer || tap->bytes < BUFFERS_QUEUED * buffer;
}

/* Takes at most one buffer from each CPU. Returns whether some queue was full. */
static bool collect(struct tap *tap)
{
	bool full = false;

	for (u32 cpu = 0; cpu < tap->nr_cpus; cpu++) {
		const struct ltt_read read = { (uintptr_t)tap->scratch, tap->subbuf_size, cpu, 0 };
		struct queue *queue = &tap->queues[cpu];

		for (u32 i = 0; i < tap->nr_subbufs; i++) {
			const bool room = has_room(tap, queue);

			if (room && request(tap, LTT_IOC_READ, &read, "read a buffer") < 0)
				break;
			queue->fed_at = tap->tick ?: tap->begin;
			if (!room) {
				full = true;
				break;
			}
			enqueue(tap, queue, tap->scratch);
		}
	}
	return full;
}

static bool holds_events(const struct tap *tap, u32 cpu)
{
	struct ltt_stats stats = { .cpu = cpu };

	request(tap, LTT_IOC_STATS, &stats, "count a buffer's events");
	return stats.events > tap->queues[cpu].events;
}

/*
 * A CPU gives no packet if it has never been online. One with nohz_full gives none while it
 * stays in the kernel, and if that packet has events, all the other CPUs must wait for it.
 */
static void end_tick(struct tap *tap)
{
	g_mutex_lock(&tap->lock);
	for (u32 cpu = 0; cpu < tap->nr_cpus; cpu++) {
		struct queue *queue = &tap->queues[cpu];
		const u64 silent = tap->tick - MAX(MAX(queue->fed_at, queue->empty_at), tap->begin);

		if (queue->fed_at >= tap->last_tick)
			continue;
		if (!holds_events(tap, cpu))
			queue->empty_at = tap->tick;
		else if (silent < LATE_WAIT_NS)
			continue;
		queue->quiet_until = queue->fed_at ? tap->last_tick : tap->tick;
	}
	/* The reader takes the dumps, so it cannot be waiting while one is under way. */
	tap->queues[tap->nr_cpus].quiet_until = tap->tick;
	tap->ticks++;
	g_cond_signal(&tap->changed);
	g_mutex_unlock(&tap->lock);
}

static void finish(struct tap *tap)
{
	g_mutex_lock(&tap->device_lock);
	request(tap, LTT_IOC_STOP, NULL, "stop tracing");
	/* Only a drained buffer has room for the packet that reports the last losses. */
	collect(tap);
	request(tap, LTT_IOC_FLUSH, NULL, "flush the buffers");
	collect(tap);
	close(tap->fd);
	tap->fd = -1;
	g_mutex_unlock(&tap->device_lock);

	g_mutex_lock(&tap->lock);
	tap->ended = true;
	g_cond_signal(&tap->changed);
	g_mutex_unlock(&tap->lock);
}

static bool is_stopping(struct tap *tap)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&tap->lock);

	return tap->stopping;
}

static void *collector_main(void *data)
{
	struct tap *tap = data;
	struct pollfd device = { .fd = tap->fd, .events = POLLIN };

	setpriority(PRIO_PROCESS, gettid(), COLLECTOR_NICE);
	while (!is_stopping(tap)) {
		const bool full = collect(tap);
		const u64 now = now_ns();

		if (now < tap->tick + TICK_NS) {
			poll(&device, !full, full ? FULL_WAIT_MS :
			     (tap->tick + TICK_NS - now) / NSEC_PER_MSEC + 1);
			continue;
		}
		tap->last_tick = tap->tick;
		tap->tick = now;
		request(tap, LTT_IOC_FLUSH, GUINT_TO_POINTER(LTT_FLUSH_EMPTY), "flush the buffers");
		collect(tap);
		end_tick(tap);
	}
	finish(tap);
	return NULL;
}

void tap_dump(struct tap *tap)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&tap->device_lock);
	g_autoptr(GMappedFile) dump = NULL;
	struct ltt_packet header;
	int file;

	if (tap->fd < 0)
		return;
	file = memfd_create("ltt-dump", MFD_CLOEXEC);
	if (file >= 0 && ioctl(tap->fd, LTT_IOC_DUMP, (unsigned long)file) >= 0)
		dump = g_mapped_file_new_from_fd(file, false, NULL);
	if (!dump)
		die("cannot dump the system's state: %s", strerror(errno));
	close(file);
	for (size_t at = 0; at < g_mapped_file_get_length(dump); at += packet_bytes(&header)) {
		packet_load(&header, g_mapped_file_get_contents(dump) + at);
		enqueue(tap, &tap->queues[tap->nr_cpus], g_mapped_file_get_contents(dump) + at);
	}
}

void tap_start(struct tap *tap)
{
	struct ltt_buffer buffer = { 0 };

	tap->begin = now_ns();
	request(tap, LTT_IOC_START, NULL, "start tracing");
	g_thread_unref(g_thread_new("ltt-collect", collector_main, tap));
	buffer.size = request(tap, LTT_IOC_METADATA, &buffer, "get the metadata");
	tap->metadata = g_malloc0(buffer.size + 1);
	buffer.data = (uintptr_t)tap->metadata;
	request(tap, LTT_IOC_METADATA, &buffer, "get the metadata");
	tap_dump(tap);
}

void tap_stop(struct tap *tap)
{
	g_mutex_lock(&tap->lock);
	tap->stopping = true;
	g_mutex_unlock(&tap->lock);
}

void tap_catch_up(struct tap *tap)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&tap->lock);

	/* The tick that is under way may have flushed already. */
	for (const u64 ticks = tap->ticks; !tap->ended && tap->ticks < ticks + 2;)
		g_cond_wait(&tap->changed, &tap->lock);
}

static void pause_reader(struct tap *tap)
{
	if (tap->pause)
		tap->pause(tap->pause_data);
	tap->paused_at = now_ns();
}

/* With the lock held. False if tap_next() has to wait. */
static bool look(const struct tap *tap, const struct queue *queue, const struct tap_packet *last,
		 const struct tap_packet **next, u64 *time)
{
	*next = last ? last->next : queue->first;
	if (*next)
		return true;
	if (!tap->ended && queue->quiet_until <= *time)
		return false;
	*time = tap->ended ? TAP_ENDED : queue->quiet_until;
	return true;
}

const struct tap_packet *tap_next(struct tap *tap, unsigned int queue,
				  const struct tap_packet *last, u64 *time)
{
	const struct tap_packet *next;
	bool paused = now_ns() - tap->paused_at > TICK_NS;

	if (paused)
		pause_reader(tap);
	g_mutex_lock(&tap->lock);
	for (; !look(tap, &tap->queues[queue], last, &next, time); paused = !paused) {
		if (paused) {
			g_cond_wait(&tap->changed, &tap->lock);
			continue;
		}
		g_mutex_unlock(&tap->lock);
		pause_reader(tap);
		g_mutex_lock(&tap->lock);
	}
	g_mutex_unlock(&tap->lock);
	return next;
}

/* Of the queues that keep a released packet, the one whose first packet ends earliest; or NULL. */
static struct queue *oldest_kept(const struct tap *tap)
{
	struct queue *oldest = NULL;

	for (struct queue *queue = tap->queues; queue < tap->queues + tap_queues(tap); queue++)
		if (queue->unreleased && queue->unreleased != queue->first &&
		    (!oldest ||
		     queue->first->header.timestamp_end < oldest->first->header.timestamp_end))
			oldest = queue;
	return oldest;
}

static void drop_first(struct tap *tap, struct queue *queue)
{
	struct tap_packet *first = queue->first;

	queue->first = first->next;
	tap->kept_bytes -= size_of(first);
	g_free(first);
}

void tap_release(struct tap *tap, unsigned int index, const struct tap_packet *current)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&tap->lock);
	struct queue *queue = &tap->queues[index];

	for (const struct tap_packet *packet = queue->unreleased ?: queue->first; packet != current;
	     packet = packet->next) {
		queue->bytes -= size_of(packet);
		tap->bytes -= size_of(packet);
		tap->kept_bytes += size_of(packet);
	}
	queue->unreleased = current;
	while (queue->first != current &&
	       queue->first->header.timestamp_end + tap->keep <= current->header.timestamp_end)
		drop_first(tap, queue);
	while (tap->kept_bytes > MAX_KEPT_BYTES)
		drop_first(tap, oldest_kept(tap));
}

void tap_list(struct tap *tap, unsigned int queue, GPtrArray *packets)
{
	g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&tap->lock);

	for (struct tap_packet *packet = tap->queues[queue].first; packet; packet = packet->next)
		g_ptr_array_add(packets, packet);
}
