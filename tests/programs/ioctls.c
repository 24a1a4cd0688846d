// SPDX-License-Identifier: GPL-2.0
/*
 * Hold /dev/ltt to what its header promises. Each broken promise is a line on
 * standard error. Standard output has the requests' numbers, which hold their
 * sizes, and what the kernel returned: the same for every kind of caller.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <linux/ltt.h>

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define BAD_POINTER		8

#define CHECK(condition)	check(condition, __LINE__, #condition)
#define EXPECT(error, request, ...) \
	expect(error, ioctl(device, request, __VA_ARGS__), __LINE__, #request)
#define CONFIG(...)		(&(struct ltt_config){ __VA_ARGS__ })
#define SMALL			.subbuf_size = LTT_SUBBUF_SIZE_MIN, .nr_subbufs = 2
#define RULE(kind, number)	(&(struct ltt_rule){ .type = (kind), .value = (number) })

static const unsigned int sessionless[] = {
	LTT_IOC_INFO, LTT_IOC_EVENT_INFO, LTT_IOC_SYSCALL_INFO, LTT_IOC_MARK, LTT_IOC_CREATE,
	LTT_IOC_ADOPT,
};

static const unsigned int on_session[] = {
	LTT_IOC_ADD_RULE, LTT_IOC_SET_EVENTS, LTT_IOC_GET_EVENTS, LTT_IOC_START, LTT_IOC_STOP,
	LTT_IOC_FLUSH, LTT_IOC_READ, LTT_IOC_METADATA, LTT_IOC_DUMP, LTT_IOC_STATS, LTT_IOC_TRIGGER,
	LTT_IOC_PEEK, LTT_IOC_SAVE,
};

static int device = -1, failures;
static struct ltt_info info;
static struct ltt_event_set only_marks;
static char buffer[1 << 20] __attribute__((aligned(8)));

static void check(int holds, int line, const char *text)
{
	if (!holds) {
		warnx("line %d: not so: %s", line, text);
		failures++;
	}
}

static int expect(int error, int result, int line, const char *request)
{
	int got = result < 0 ? errno : 0;

	if (got != error) {
		warnx("line %d: %s gave errno %d, not %d", line, request, got, error);
		failures++;
	}
	return result;
}

static void reopen(void)
{
	close(device);
	device = open("/dev/ltt", O_RDWR);
	if (device < 0)
		err(1, "/dev/ltt");
}

static void try_other_shapes(const unsigned int *requests, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		printf("%#x\n", requests[i]);
		EXPECT(ENOTTY, requests[i] + (8 << _IOC_SIZESHIFT), buffer);
		EXPECT(ENOTTY, requests[i] ^ (_IOC_READ << _IOC_DIRSHIFT), buffer);
		if (_IOC_SIZE(requests[i]))
			EXPECT(ENOTTY, requests[i] - (4 << _IOC_SIZESHIFT), buffer);
		if (_IOC_DIR(requests[i]) & _IOC_WRITE)
			EXPECT(EFAULT, requests[i], BAD_POINTER);
	}
}

static void test_requests(void)
{
	try_other_shapes(sessionless, ARRAY_SIZE(sessionless));
	for (size_t i = 0; i < ARRAY_SIZE(on_session); i++)
		EXPECT(ENXIO, on_session[i], _IOC_SIZE(on_session[i]) ? buffer : NULL);
	EXPECT(ENOTTY, _IO(LTT_IOC_MAGIC, 0xff), 0);
	EXPECT(EFAULT, LTT_IOC_INFO, BAD_POINTER);
	EXPECT(ENOENT, LTT_IOC_ADOPT, buffer);

	EXPECT(0, LTT_IOC_CREATE, CONFIG(SMALL));
	try_other_shapes(on_session, ARRAY_SIZE(on_session));
	EXPECT(EBUSY, LTT_IOC_CREATE, CONFIG(SMALL));
	EXPECT(EBUSY, LTT_IOC_ADOPT, buffer);
}

static void test_catalog(void)
{
	struct ltt_syscall_info call = { };
	struct ltt_event_info event = { };

	memset(&info, 0xff, sizeof(info));
	EXPECT(0, LTT_IOC_INFO, &info);
	CHECK(info.version == LTT_API_VERSION && !(info.flags & ~LTT_INFO_STOCK));
	printf("%u CPUs, a limit of %" PRIu64 "\n", info.nr_cpus, (uint64_t)info.memory_limit);

	for (; event.index < info.nr_events; event.index++) {
		EXPECT(0, LTT_IOC_EVENT_INFO, &event);
		printf("%s %#x %s\n", event.name, event.flags, event.fields);
		if (!strcmp(event.name, "ltt_mark"))
			only_marks.bits[event.index / 64] = 1ULL << event.index % 64;
	}
	EXPECT(ENOENT, LTT_IOC_EVENT_INFO, &event);
	EXPECT(ENOENT, LTT_IOC_EVENT_INFO, &(struct ltt_event_info){ .index = -1 });

	call.index = info.nr_syscalls - 1;
	EXPECT(0, LTT_IOC_SYSCALL_INFO, &call);
	printf("%s %d %s\n", call.abi, call.id, call.name);
	call.index++;
	EXPECT(ENOENT, LTT_IOC_SYSCALL_INFO, &call);
	EXPECT(ENOENT, LTT_IOC_SYSCALL_INFO, &(struct ltt_syscall_info){ .index = -1 });
}

static void test_mark(void)
{
	struct ltt_mark mark = { .text = (uintptr_t)buffer };

	memset(buffer, 'x', LTT_MARK_SIZE);
	EXPECT(EINVAL, LTT_IOC_MARK, &mark);
	buffer[LTT_MARK_SIZE - 1] = '\0';
	CHECK(!EXPECT(0, LTT_IOC_MARK, &mark));
	mark.reserved = 1ULL << 32;
	EXPECT(EINVAL, LTT_IOC_MARK, &mark);
	EXPECT(EFAULT, LTT_IOC_MARK, &(struct ltt_mark){ .text = BAD_POINTER });
}

static void test_create(void)
{
	static const struct ltt_config invalid[] = {
		{ .subbuf_size = 0, .nr_subbufs = 2 },
		{ .subbuf_size = LTT_SUBBUF_SIZE_MIN - 4096, .nr_subbufs = 2 },
		{ .subbuf_size = LTT_SUBBUF_SIZE_MIN + 8, .nr_subbufs = 2 },
		{ .subbuf_size = LTT_SUBBUF_SIZE_MAX + 4096, .nr_subbufs = 2 },
		{ .subbuf_size = LTT_SUBBUF_SIZE_MIN, .nr_subbufs = LTT_SUBBUFS_MIN - 1 },
		{ .subbuf_size = LTT_SUBBUF_SIZE_MIN, .nr_subbufs = LTT_SUBBUFS_MAX + 1 },
		{ SMALL, .flags = LTT_SESSION_FOLLOW << 1 },
		{ SMALL, .flags = 1U << 31 },
		{ SMALL, .context = LTT_CONTEXT_CGROUP << 1 },
		{ SMALL, .reserved[0] = 1 },
		{ SMALL, .reserved[1] = 1ULL << 63 },
	};
	struct ltt_config unterminated = { SMALL };

	for (size_t i = 0; i < ARRAY_SIZE(invalid); i++)
		EXPECT(EINVAL, LTT_IOC_CREATE, &invalid[i]);
	memset(unterminated.name, 'x', sizeof(unterminated.name));
	EXPECT(EINVAL, LTT_IOC_CREATE, &unterminated);

	/* The first is 0 in 32 bits. */
	EXPECT(E2BIG, LTT_IOC_CREATE, CONFIG(.subbuf_size = 1 << 20, .nr_subbufs = 1 << 12));
	EXPECT(E2BIG, LTT_IOC_CREATE,
	       CONFIG(.subbuf_size = 1 << 20,
		      .nr_subbufs = (info.memory_limit >> 20) / info.nr_cpus + 1));
	EXPECT(0, LTT_IOC_INFO, &info);
	CHECK(!info.nr_sessions && !info.memory_used);
}

static void test_rules(void)
{
	EXPECT(0, LTT_IOC_CREATE, CONFIG(SMALL, .flags = LTT_SESSION_FLIGHT));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(0, 1));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SYSCALL_BIAS + 1, 1));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SYSCALL_BIAS, LTT_SYSCALL_BIAS_MAX + 1));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, &(struct ltt_rule){ LTT_RULE_UID, .reserved = 1 });

	/* Each of these is valid in its low 32 bits. */
	EXPECT(ESRCH, LTT_IOC_ADD_RULE, RULE(LTT_RULE_PID, 1ULL << 32 | 1));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_UID, 1ULL << 32));
	EXPECT(EBADF, LTT_IOC_ADD_RULE, RULE(LTT_RULE_CGROUP, 1ULL << 32));
	EXPECT(ENOENT, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SYSCALL, 1ULL << 32));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_KILLED, 1ULL << 32));

	EXPECT(ESRCH, LTT_IOC_ADD_RULE, RULE(LTT_RULE_PID, 0));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_UID, UINT32_MAX));
	EXPECT(EBADF, LTT_IOC_ADD_RULE, RULE(LTT_RULE_CGROUP, device));
	EXPECT(ENOENT, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SYSCALL, info.nr_syscalls));
	EXPECT(ENOENT, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SLOW_SYSCALL, info.nr_syscalls));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SLOW, 0));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_SLOW, LTT_SLOW_NS_MAX + 1));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_KILLED, 65));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_LOOP, 0));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_PROFILE, 0));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_PROFILE, LTT_PROFILE_HZ_MAX + 1));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_STACK_SWITCH, 1));
	EXPECT(ENOENT, LTT_IOC_ADD_RULE, RULE(LTT_RULE_STACK_SYSCALL, info.nr_syscalls));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_STACK_DEPTH, 12));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_STACK_DEPTH, LTT_STACK_DEPTH_MAX + 8));

	for (int uid = 0; uid <= LTT_RULE_VALUES_MAX; uid++)
		EXPECT(uid < LTT_RULE_VALUES_MAX ? 0 : ENOSPC, LTT_IOC_ADD_RULE,
		       RULE(LTT_RULE_UID, uid));
	EXPECT(EAGAIN, LTT_IOC_TRIGGER, buffer);
	EXPECT(0, LTT_IOC_START, 0);
	EXPECT(EBUSY, LTT_IOC_ADD_RULE, RULE(LTT_RULE_PID, 1));
	EXPECT(EINVAL, LTT_IOC_FLUSH, 0);

	reopen();
	EXPECT(0, LTT_IOC_CREATE, CONFIG(SMALL));
	EXPECT(EINVAL, LTT_IOC_ADD_RULE, RULE(LTT_RULE_KILLED, 0));
}

static void test_states(void)
{
	struct ltt_buffer metadata = { .data = (uintptr_t)buffer };
	struct ltt_event_set set = { };
	int file = memfd_create("dump", 0), length;

	EXPECT(0, LTT_IOC_CREATE, CONFIG(SMALL));
	set.bits[info.nr_events / 64] = 1ULL << info.nr_events % 64;
	EXPECT(EINVAL, LTT_IOC_SET_EVENTS, &set);
	EXPECT(0, LTT_IOC_SET_EVENTS, &only_marks);
	EXPECT(0, LTT_IOC_GET_EVENTS, &set);
	CHECK(!memcmp(&set, &only_marks, sizeof(set)));

	EXPECT(ENODATA, LTT_IOC_METADATA, &metadata);
	EXPECT(ENODATA, LTT_IOC_DUMP, file);
	EXPECT(EALREADY, LTT_IOC_STOP, 0);
	EXPECT(EINVAL, LTT_IOC_START, 1);
	EXPECT(0, LTT_IOC_START, 0);
	EXPECT(EALREADY, LTT_IOC_START, 0);
	EXPECT(EINVAL, LTT_IOC_STOP, 1);
	EXPECT(EINVAL, LTT_IOC_FLUSH, LTT_FLUSH_EMPTY << 1);
	EXPECT(EBADF, LTT_IOC_DUMP, 999);
	EXPECT(EBADF, LTT_IOC_DUMP, open("/dev/null", O_RDONLY));
	CHECK(!EXPECT(0, LTT_IOC_DUMP, file));

	length = EXPECT(0, LTT_IOC_METADATA, &metadata);
	metadata.size = length - 1;
	EXPECT(ENOSPC, LTT_IOC_METADATA, &metadata);
	metadata.size = length;
	CHECK(EXPECT(0, LTT_IOC_METADATA, &metadata) == length);
	CHECK(length > 3 && !memcmp(buffer + length - 3, "};\n", 3));
	metadata.data = BAD_POINTER;
	EXPECT(EFAULT, LTT_IOC_METADATA, &metadata);
}

/* With one packet unread, which must still be so afterwards. */
static void try_to_save(void)
{
	const int file = memfd_create("sealed", MFD_ALLOW_SEALING);
	struct ltt_packet header = { .cpu_id = 0 };
	int ends[2];

	EXPECT(0, LTT_IOC_PEEK, &header);
	CHECK(header.magic == LTT_PACKET_MAGIC && header.event_count == 1);
	EXPECT(EINVAL, LTT_IOC_PEEK, &(struct ltt_packet){ .cpu_id = info.nr_cpus });

	CHECK(!pipe(ends) && !fcntl(file, F_ADD_SEALS, F_SEAL_WRITE));
	EXPECT(EBADF, LTT_IOC_SAVE, &(struct ltt_save){ .fd = -1 });
	EXPECT(EBADF, LTT_IOC_SAVE, &(struct ltt_save){ .fd = ends[0] });
	EXPECT(ESPIPE, LTT_IOC_SAVE, &(struct ltt_save){ .fd = ends[1] });
	EXPECT(EINVAL, LTT_IOC_SAVE, &(struct ltt_save){ .cpu = info.nr_cpus, .fd = file });
	EXPECT(EINVAL, LTT_IOC_SAVE, &(struct ltt_save){ .fd = file, .offset = 1ULL << 63 });
	EXPECT(EINVAL, LTT_IOC_SAVE, &(struct ltt_save){ .fd = file, .lost_earlier = 1 });
	EXPECT(EPERM, LTT_IOC_SAVE, &(struct ltt_save){ .fd = file });
}

static int map_error(size_t size, int protection, int flags, unsigned int cpu)
{
	void *data = mmap(NULL, size, protection, flags, device, (off_t)cpu * getpagesize());

	return data == MAP_FAILED ? errno : munmap(data, size);
}

/* CPU 0's first packet has a mark. Its buffer can be read, but never written. */
static void try_to_map(void)
{
	const size_t size = LTT_SUBBUF_SIZE_MIN;
	char *data = mmap(NULL, size, PROT_READ, MAP_SHARED, device, 0);

	if (data == MAP_FAILED) {
		/* The caches of 32-bit ARM may be indexed by virtual address. */
		CHECK(errno == ENODEV && sizeof(long) == 4);
		return;
	}
	CHECK(!!memmem(data, size, "hello", sizeof("hello")));
	CHECK(mprotect(data, size, PROT_READ | PROT_WRITE) && errno == EACCES);
	CHECK(map_error(size, PROT_READ | PROT_WRITE, MAP_SHARED, 0) == EACCES);
	CHECK(map_error(size, PROT_READ | PROT_WRITE, MAP_PRIVATE, 0) == EACCES);
	CHECK(map_error(size, PROT_READ, MAP_SHARED, info.nr_cpus) == EINVAL);
	CHECK(map_error(1 << 24, PROT_READ, MAP_SHARED, 0) == EINVAL);
	CHECK(!munmap(data, size));
}

static void test_read(void)
{
	const struct ltt_read good = { .data = (uintptr_t)buffer, .size = LTT_SUBBUF_SIZE_MIN };
	const struct ltt_packet *packet = (void *)buffer;
	struct pollfd readable = { .fd = device, .events = POLLIN };
	struct ltt_stats stats = { };
	int size;

	EXPECT(0, LTT_IOC_CREATE, CONFIG(SMALL));
	EXPECT(0, LTT_IOC_SET_EVENTS, &only_marks);
	EXPECT(0, LTT_IOC_START, 0);
	CHECK(EXPECT(0, LTT_IOC_MARK, &(struct ltt_mark){ .text = (uintptr_t)"hello" }) == 1);
	EXPECT(EAGAIN, LTT_IOC_READ, &good);
	CHECK(!poll(&readable, 1, 0));
	EXPECT(0, LTT_IOC_FLUSH, 0);
	CHECK(poll(&readable, 1, 0) == 1);

	/* None of these may use up the packet. */
	EXPECT(EINVAL, LTT_IOC_READ, &(struct ltt_read){ good.data, good.size, info.nr_cpus, 0 });
	EXPECT(EINVAL, LTT_IOC_READ, &(struct ltt_read){ good.data, good.size, 0, 1 });
	EXPECT(ENOSPC, LTT_IOC_READ, &(struct ltt_read){ good.data, good.size - 1, 0, 0 });
	EXPECT(EFAULT, LTT_IOC_READ, &(struct ltt_read){ BAD_POINTER, good.size, 0, 0 });

	try_to_save();
	try_to_map();

	size = EXPECT(0, LTT_IOC_READ, &good);
	CHECK(packet->magic == LTT_PACKET_MAGIC && packet->packet_size == 8U * size);
	CHECK(packet->event_count == 1 && packet->packet_seq_num == 1);
	CHECK(size > 0 && memmem(buffer, size, "hello", sizeof("hello")));

	EXPECT(0, LTT_IOC_STATS, &stats);
	CHECK(stats.events == 1 && !stats.lost);
	EXPECT(EINVAL, LTT_IOC_STATS, &(struct ltt_stats){ .cpu = info.nr_cpus });
	EXPECT(EINVAL, LTT_IOC_STATS, &(struct ltt_stats){ .reserved = 1 });
}

int main(void)
{
	static void (*const tests[])(void) = {
		test_catalog, test_requests, test_mark, test_create, test_rules, test_states,
		test_read,
	};
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (sched_setaffinity(0, sizeof(first), &first))
		err(1, "CPU 0");
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		reopen();
		tests[i]();
	}
	return !!failures;
}
