// SPDX-License-Identifier: GPL-2.0
/*
 * random_requests SEED SECONDS
 *
 * Several threads use, misuse and close the same few descriptors of /dev/ltt. A
 * request starts out valid, and is now and then damaged. Whatever comes back must
 * be well formed, and free of the bytes that the kernel poisons memory with.
 *
 * Prints "CALL RESULT COUNT", where RESULT is "ok" or the name of an errno.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <linux/ltt.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define PICK(...)		((const uint64_t[]){ __VA_ARGS__ } \
				 [below(ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))])

#define THREADS		4
#define DEVICES		3
#define ERRNOS		256
#define SUBBUF_MAX	(64 << 10)	/* that a damaged request can get */
#define METADATA_MAX	(1 << 20)
#define BAD_POINTER	8

/* Timestamps are arbitrary bytes, so a shorter run could be chance. */
#define POISON_RUN	6

union request {
	struct ltt_info info;
	struct ltt_event_info event;
	struct ltt_syscall_info syscall;
	struct ltt_mark mark;
	struct ltt_config config;
	struct ltt_rule rule;
	struct ltt_event_set events;
	struct ltt_read read;
	struct ltt_packet packet;
	struct ltt_save save;
	struct ltt_buffer buffer;
	struct ltt_stats stats;
	struct ltt_trigger trigger;
	uint32_t words[sizeof(struct ltt_event_info) / sizeof(uint32_t)];
	unsigned long number;		/* for a request without a structure */
};

struct call {
	const char *name;
	unsigned int weight;
	long (*make)(const struct call *call, int device);
	unsigned int command;
	void (*fill)(union request *request);
};

static int devices[DEVICES], cgroup, epoll, pipe_ends[2];
static struct ltt_info info;
static atomic_bool ending;

/* Static, so that no damage to a pointer can make it point at something else. */
static char buffers[THREADS][METADATA_MAX] __attribute__((aligned(8)));

static __thread char *buffer;
static __thread int dump_file;
static __thread unsigned short state[3];

static unsigned int below(unsigned int limit)
{
	return nrand48(state) % limit;
}

static bool one_in(unsigned int odds)
{
	return !below(odds);
}

static int must(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void fill_event(union request *request)
{
	request->event.index = below(info.nr_events + 2);
}

static void fill_syscall(union request *request)
{
	request->syscall.index = below(info.nr_syscalls + 20);
}

static void fill_mark(union request *request)
{
	size_t length = PICK(0, below(50), below(LTT_MARK_SIZE), LTT_MARK_SIZE - below(2));

	memset(buffer, 'm', length);
	buffer[length] = '\0';
	request->mark.text = (uintptr_t)buffer;
}

static void fill_config(union request *request)
{
	request->config = (struct ltt_config){
		.subbuf_size = LTT_SUBBUF_SIZE_MIN + 4096 * below(4),
		.nr_subbufs = one_in(20) ? LTT_SUBBUFS_MAX : LTT_SUBBUFS_MIN + below(4),
		.flags = below(LTT_SESSION_FOLLOW << 1),
		.context = one_in(2) ? below(LTT_CONTEXT_CGROUP << 1) : 0,
	};
	memset(request->config.name, 1 + below('Y'), below(LTT_NAME_SIZE + 1));
}

static void fill_rule(union request *request)
{
	const uint64_t values[] = {
		[LTT_RULE_PID] = PICK(getpid(), gettid(), getppid(), below(1000)),
		[LTT_RULE_UID] = below(2),
		[LTT_RULE_CGROUP] = PICK(cgroup, cgroup, devices[0]),
		[LTT_RULE_SYSCALL] = below(info.nr_syscalls + 20),
		[LTT_RULE_SLOW] = PICK(1, 1000000, LTT_SLOW_NS_MAX + below(2)),
		[LTT_RULE_SLOW_SYSCALL] = below(info.nr_syscalls + 20),
		[LTT_RULE_KILLED] = PICK(0, SIGKILL, below(70)),
		[LTT_RULE_LOOP] = PICK(1, 1000000),
		[LTT_RULE_LOOP_SYSCALL] = below(info.nr_syscalls + 20),
		[LTT_RULE_PROFILE] = below(200),
		[LTT_RULE_STACK_SYSCALL] = below(info.nr_syscalls + 20),
		[LTT_RULE_STACK_SLOW] = PICK(0, 1000000),
		[LTT_RULE_STACK_DEPTH] = 8 * below(LTT_STACK_DEPTH_MAX / 7),
		[LTT_RULE_SYSCALL_BIAS] = below(2 * LTT_SYSCALL_BIAS_MAX),
	};

	request->rule.type = below(ARRAY_SIZE(values));
	request->rule.value = values[request->rule.type];
}

/* Mostly a few, since each one that comes or goes patches the kernel's text. */
static void fill_events(union request *request)
{
	unsigned int odds = one_in(10) ? 1 : 8;

	for (unsigned int i = 0; i < info.nr_events; i++)
		if (one_in(odds))
			request->events.bits[i / 64] |= 1ULL << i % 64;
}

static void fill_flush(union request *request)
{
	request->number = below(LTT_FLUSH_EMPTY << 1);
}

static void fill_read(union request *request)
{
	memset(buffer, 0, SUBBUF_MAX);
	request->read = (struct ltt_read){
		.data = (uintptr_t)buffer,
		.size = SUBBUF_MAX,
		.cpu = below(info.nr_cpus),
		.seq = PICK(0, 0, 1 + below(3), below(30)),
	};
}

static void fill_metadata(union request *request)
{
	request->buffer.data = (uintptr_t)buffer;
	request->buffer.size = PICK(0, 0, below(4096), METADATA_MAX);
}

/* Nothing drains the pipe, so its dumps break off half-way. */
static void fill_dump(union request *request)
{
	lseek(dump_file, 0, SEEK_SET);
	request->number = PICK(dump_file, dump_file, pipe_ends[below(2)], devices[0], cgroup, -1);
}

static void fill_peek(union request *request)
{
	request->packet.cpu_id = below(info.nr_cpus + 1);
}

static void fill_save(union request *request)
{
	request->save = (struct ltt_save){
		.cpu = below(info.nr_cpus),
		.fd = PICK(dump_file, dump_file, dump_file, pipe_ends[1], devices[0], -1),
		.lost_earlier = one_in(8),
	};
}

static void fill_stats(union request *request)
{
	request->stats.cpu = below(info.nr_cpus + 1);
}

static void damage(union request *request, size_t size)
{
	uint32_t value = PICK(0, 3, 0xff, SUBBUF_MAX, INT32_MAX, 1U << 31, UINT32_MAX);

	request->words[below(size / sizeof(value))] = value;
}

/* Freed and fresh slab objects, their red zones, freed pages, and the stack. */
static bool is_poison(unsigned char byte)
{
	return byte && strchr("\x6b\x5a\xbb\xcc\xaa\xfe", byte);
}

static void check_bytes(const struct call *call, const void *data, size_t size, size_t limit)
{
	const unsigned char *bytes = data;
	size_t run = 0;

	for (size_t i = 0; i < size; i++) {
		run = i && bytes[i] == bytes[i - 1] ? run + 1 : 1;
		if (run >= limit && is_poison(bytes[i]))
			errx(1, "%s gave poison %#x at byte %zu", call->name, bytes[i], i);
	}
}

static void check_packet(const struct ltt_read *read, long size)
{
	const struct ltt_packet *packet = (void *)buffer;

	if (packet->magic != LTT_PACKET_MAGIC || packet->cpu_id != read->cpu ||
	    packet->packet_size != 8U * size || packet->content_size != packet->packet_size ||
	    packet->timestamp_end < packet->timestamp_begin ||
	    (read->seq && packet->packet_seq_num != read->seq))
		errx(1, "READ gave a malformed packet");
	for (; size < SUBBUF_MAX; size++)
		if (buffer[size])
			errx(1, "READ wrote past the packet's end");
}

static long make_request(const struct call *call, int device)
{
	size_t size = _IOC_SIZE(call->command);
	union request request;
	long result;
	int error;

	memset(&request, 0, sizeof(request));
	if (call->fill)
		call->fill(&request);
	/* Or these two would seldom find a packet that a read has not taken. */
	if (call->command == LTT_IOC_PEEK || call->command == LTT_IOC_SAVE)
		ioctl(device, LTT_IOC_FLUSH, LTT_FLUSH_EMPTY);
	/* A small number could be the descriptor of this program's output. */
	if (!size)
		return ioctl(device, call->command, one_in(10) ? 1UL << 30 : request.number);
	if (one_in(20))
		return ioctl(device, call->command, (unsigned long)PICK(0, BAD_POINTER, -4096));
	if (one_in(5))
		damage(&request, size);

	result = ioctl(device, call->command, &request);
	error = errno;
	if (_IOC_DIR(call->command) & _IOC_READ)
		check_bytes(call, &request, size, sizeof(uint32_t));
	/* Even a read that fails may have copied something. */
	if (call->command == LTT_IOC_READ) {
		check_bytes(call, buffer, SUBBUF_MAX, POISON_RUN);
		if (result >= 0)
			check_packet(&request.read, result);
	}
	if (call->command == LTT_IOC_METADATA && result > 0 && request.buffer.size)
		check_bytes(call, buffer, result, sizeof(uint32_t));
	errno = error;
	return result;
}

/* No request has an odd size. */
static long make_unknown(const struct call *, int device)
{
	return ioctl(device, _IOC(below(4), LTT_IOC_MAGIC, below(0x30), below(1024) | 1), buffer);
}

/* Other threads may be in the middle of a request on the file that this closes. */
static long make_close(const struct call *, int device)
{
	int fresh = must(open("/dev/ltt", O_RDWR), "/dev/ltt");

	must(dup2(fresh, device), "dup2");
	return close(fresh);
}

/* Few sessions get this far by chance. A flight recorder is triggered by the next fork. */
static long make_recorder(const struct call *, int device)
{
	int fresh = must(open("/dev/ltt", O_RDWR), "/dev/ltt");
	union request config, events = { .events = { } };
	const struct ltt_rule trigger = { .type = LTT_RULE_KILLED };
	const bool flight = one_in(2);
	long result;

	fill_config(&config);
	config.config.flags &= ~LTT_SESSION_FLIGHT;
	config.config.flags |= flight ? LTT_SESSION_FLIGHT : 0;
	fill_events(&events);
	result = ioctl(fresh, LTT_IOC_CREATE, &config) ?:
		 (flight ? ioctl(fresh, LTT_IOC_ADD_RULE, &trigger) : 0) ?:
		 ioctl(fresh, LTT_IOC_SET_EVENTS, &events) ?:
		 ioctl(fresh, LTT_IOC_START, 0);
	must(dup2(fresh, device), "dup2");
	close(fresh);
	return result;
}

/* The child may outlive the other references, and so end a session by its death. */
static long make_fork(const struct call *, int)
{
	pid_t child = fork();

	if (!child)
		raise(SIGKILL);
	return child < 0 ? child : waitpid(child, NULL, 0);
}

static long make_poll(const struct call *, int device)
{
	return poll(&(struct pollfd){ .fd = device, .events = POLLIN | POLLPRI }, 1, below(5));
}

/* What is added stays on the session's wait queue until the file goes. */
static long make_epoll(const struct call *, int device)
{
	struct epoll_event event = { .events = EPOLLIN | EPOLLPRI };

	epoll_wait(epoll, &(struct epoll_event){ }, 1, 0);
	return epoll_ctl(epoll, one_in(3) ? EPOLL_CTL_DEL : EPOLL_CTL_ADD, device, &event);
}

static long make_read(const struct call *, int device)
{
	return read(device, buffer, 1 + below(SUBBUF_MAX));
}

static long make_write(const struct call *, int device)
{
	return write(device, buffer, 1 + below(SUBBUF_MAX));
}

static long make_splice(const struct call *, int device)
{
	int ends[2];
	long result;

	must(pipe(ends), "pipe");
	result = splice(device, NULL, ends[1], NULL, SUBBUF_MAX, SPLICE_F_NONBLOCK);
	close(ends[0]);
	close(ends[1]);
	return result;
}

static long make_mmap(const struct call *, int device)
{
	const size_t size = PICK(4096, 4096, 32768, 1 << 24);
	volatile char *map = mmap(NULL, size, PICK(PROT_READ, PROT_READ, PROT_READ | PROT_WRITE),
				  PICK(MAP_SHARED, MAP_PRIVATE), device, PICK(0, 0, 4096, 1 << 30));

	if (map == MAP_FAILED)
		return -1;
	/* Another thread may have closed the device by now. */
	(void)map[size - 1];
	return munmap((void *)map, size);
}

#define REQUEST(name, weight, fill)	{ #name, weight, make_request, LTT_IOC_##name, fill }
#define OTHER(name, weight)		{ #name, weight, make_##name, 0, NULL }

static const struct call calls[] = {
	REQUEST(INFO, 2, NULL),
	REQUEST(EVENT_INFO, 3, fill_event),
	REQUEST(SYSCALL_INFO, 3, fill_syscall),
	REQUEST(MARK, 20, fill_mark),
	REQUEST(CREATE, 15, fill_config),
	REQUEST(ADOPT, 1, NULL),
	REQUEST(ADD_RULE, 12, fill_rule),
	REQUEST(SET_EVENTS, 5, fill_events),
	REQUEST(GET_EVENTS, 2, NULL),
	REQUEST(START, 4, NULL),
	REQUEST(STOP, 2, NULL),
	REQUEST(FLUSH, 8, fill_flush),
	REQUEST(READ, 30, fill_read),
	REQUEST(METADATA, 3, fill_metadata),
	REQUEST(DUMP, 3, fill_dump),
	REQUEST(STATS, 5, fill_stats),
	REQUEST(TRIGGER, 5, NULL),
	REQUEST(PEEK, 3, fill_peek),
	REQUEST(SAVE, 6, fill_save),
	OTHER(unknown, 2), OTHER(close, 1), OTHER(recorder, 2), OTHER(fork, 3),
	OTHER(poll, 4), OTHER(epoll, 3), OTHER(read, 1), OTHER(write, 1), OTHER(splice, 1),
	OTHER(mmap, 4),
};

static atomic_uint counts[ARRAY_SIZE(calls)][ERRNOS];
static unsigned long long seed;

static const struct call *choose(void)
{
	const struct call *call;
	unsigned int total = 0, lot;

	for (call = calls; call < calls + ARRAY_SIZE(calls); call++)
		total += call->weight;
	for (call = calls, lot = below(total); lot >= call->weight; call++)
		lot -= call->weight;
	return call;
}

static void *drive(void *argument)
{
	unsigned int thread = (uintptr_t)argument;

	memcpy(state, (unsigned short[]){ seed, seed >> 16, thread }, sizeof(state));
	buffer = buffers[thread];
	dump_file = must(memfd_create("dump", 0), "memfd");
	while (!ending) {
		const struct call *call = choose();
		int error = call->make(call, devices[below(DEVICES)]) < 0 ? errno : 0;

		if (error >= ERRNOS)
			errx(1, "%s gave the kernel's own errno %d", call->name, error);
		counts[call - calls][error]++;
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS];

	if (argc != 3)
		errx(2, "give a seed and a number of seconds");
	seed = strtoull(argv[1], NULL, 0);
	for (int i = 0; i < DEVICES; i++)
		devices[i] = must(open("/dev/ltt", O_RDWR), "/dev/ltt");
	must(ioctl(devices[0], LTT_IOC_INFO, &info), "INFO");
	cgroup = must(open("/sys/fs/cgroup", O_RDONLY), "/sys/fs/cgroup");
	epoll = must(epoll_create1(0), "epoll");
	must(pipe2(pipe_ends, O_NONBLOCK), "pipe");

	for (uintptr_t i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, drive, (void *)i))
			errx(1, "cannot start a thread");
	sleep(atoi(argv[2]));
	ending = true;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		for (int error = 0; error < ERRNOS; error++)
			if (counts[i][error])
				printf("%s %s %u\n", calls[i].name,
				       error ? strerrorname_np(error) : "ok", counts[i][error]);
	return 0;
}
