// SPDX-License-Identifier: GPL-2.0
#include "schema/values.h"
#include "statedump/inspect.h"
#include "world.h"

#define NUMBER(name)	world_source.number(name)
#define NEW(type, ...)							\
	((type *)memcpy(allocate(sizeof(type)), &(type) { __VA_ARGS__ }, sizeof(type)))

static void **objects;
static size_t nr_objects, capacity;

/* Small, and 0 for a result, so that the call has worked. */
static u64 fixed_number(const char *name)
{
	u64 hash = 0;

	if (!strcmp(name, "ret"))
		return 0;
	while (*name)
		hash = hash * 31 + *name++;
	return hash % 997;
}

static unsigned int fixed_count(const char *name)
{
	return strcmp(name, "argc") ? 1 : 2;
}

static const char *fixed_text(const char *name)
{
	return name;
}

struct world_source world_source = { fixed_number, fixed_count, fixed_text };

static void *allocate(size_t size)
{
	if (nr_objects == capacity) {
		capacity = 2 * capacity + 1;
		objects = reallocarray(objects, capacity, sizeof(*objects));
	}
	return objects[nr_objects++] = vmalloc(size);
}

/* Poison follows it, as far as a copy by words may read. */
static const char *any_text(const char *name)
{
	const char *text = world_source.text(name);

	return strcpy(allocate(strlen(text) + sizeof(long)), text);
}

static pid_t any_tid(const char *name)
{
	pid_t tid = NUMBER(name) % PID_MAX_LIMIT;

	return tid == WORLD_CONSUMER ? 0 : tid;
}

static struct cgroup *any_cgroup(const char *name)
{
	return NEW(struct cgroup, NUMBER("cgroup"), NEW(struct cgroup_root, NUMBER("hierarchy")));
}

static struct task_struct *any_task(const char *name)
{
	struct task_struct *task = NEW(struct task_struct,
		.thread_info.status = NUMBER("abi") % 8 == 7 ? TS_COMPAT : 0,
		.pid = any_tid(name), .tgid = any_tid("tgid"), .prio = NUMBER("prio"),
		.exit_code = NUMBER("exit_code"), .flags = NUMBER("task_flags"),
		.state = NUMBER("state"), .cpu = NUMBER("cpu") % nr_cpu_ids,
		.real_cred = NEW(struct cred, NUMBER("uid")),
		.cgroups = NEW(struct css_set, any_cgroup(name)),
		.thread_pid = NEW(struct pid, .numbers[0].nr = any_tid("vtid")));

	strscpy(task->comm, world_source.text(name), sizeof(task->comm));
	task->real_parent = task->group_leader = task->thread_pid->task = task;
	return task;
}

struct file *world_file(const char *name)
{
	struct inode *inode = NEW(struct inode, NEW(struct super_block, NUMBER("dev")),
				  NUMBER(name), NUMBER("i_mode"));

	return NEW(struct file, inode, { any_text(name) }, NUMBER("f_flags"), NUMBER("f_mode"));
}

struct pt_regs *world_regs(const char *name)
{
	return NEW(struct pt_regs, NUMBER("ip"), NUMBER("user"), NUMBER("nr"),
		   .args = { NUMBER("arg0"), NUMBER("arg1"), NUMBER("arg2"),
			     NUMBER("arg3"), NUMBER("arg4"), NUMBER("arg5") });
}

static struct ltt_address *any_address(const char *name)
{
	struct ltt_address *address = allocate(sizeof(*address));

	address->family = NUMBER("family");
	address->port = NUMBER("port");
	strscpy(address->text, world_source.text(name), sizeof(address->text));
	return address;
}

struct ltt_endpoints *world_endpoints(const char *name)
{
	return NEW(struct ltt_endpoints, NUMBER("ino"), NUMBER("peer_ino"), NUMBER("type"),
		   NUMBER("protocol"), NUMBER("state"), *any_address(name), *any_address("peer"));
}

struct ltt_place *world_place(const char *name)
{
	return NEW(struct ltt_place, NUMBER("host") % 2, NUMBER("deleted") % 2, NUMBER("dev"),
		   any_text("fs_type"), any_text(name));
}

struct ltt_mount *world_mount(const char *name)
{
	return NEW(struct ltt_mount, NUMBER("id"), any_text(name), any_text("source"),
		   *world_place("root"));
}

static struct module *any_module(const char *name)
{
	struct module *module = allocate(sizeof(*module));

	strscpy(module->name, world_source.text(name), sizeof(module->name));
	return module;
}

static struct ltt_argv *any_argv(const char *name)
{
	struct ltt_argv *args = NEW(struct ltt_argv, allocate(LTT_ARGV_MAX), 0,
				    world_source.count("argc"));
	size_t size = 0;

	for (u32 i = 0; i < args->argc && size < LTT_ARGV_MAX; i++) {
		const char *text = world_source.text(name);
		size_t part = min(strlen(text) + 1, LTT_ARGV_MAX - size);

		memcpy(args->strings + size, text, part);
		size += part;
	}
	ltt_argv_measure(args, size);
	return args;
}

static const int *any_pair(const char *name)
{
	const int pair[] = { NUMBER("fd0"), NUMBER("fd1") };

	return memcpy(allocate(sizeof(pair)), pair, sizeof(pair));
}

static struct request *any_request(const char *name)
{
	return NEW(struct request, NEW(struct request_queue, NEW(struct gendisk, NUMBER("dev"))),
		   NUMBER("sector"), NUMBER("bytes"), NUMBER("op"));
}

#define FOR(type, value)	type * : (value)
#define FOR_NEW(type, ...)	FOR(type, NEW(type, __VA_ARGS__))
#define OTHERWISE(value)	default : (value)

/* A tracepoint with a pointer of a new type needs a line here. */
#define ANY(name) _Generic(name,						\
	FOR(const char, any_text(#name)),					\
	FOR(const int, any_pair(#name)),					\
	FOR(const struct file, world_file(#name)),				\
	FOR(const struct ltt_address, any_address(#name)),			\
	FOR(const struct ltt_argv, any_argv(#name)),				\
	FOR(const struct ltt_endpoints, world_endpoints(#name)),		\
	FOR(const struct ltt_mount, world_mount(#name)),			\
	FOR(const struct ltt_place, world_place(#name)),			\
	FOR(struct module, any_module(#name)),					\
	FOR(struct cgroup, any_cgroup(#name)),					\
	FOR(struct pt_regs, world_regs(#name)),					\
	FOR(struct request, any_request(#name)),				\
	FOR(struct task_struct, any_task(#name)),				\
	FOR(struct inode, world_file(#name)->f_inode),				\
	FOR(struct file_lock, NULL),						\
	FOR(void, NULL),							\
	FOR(ktime_t, NULL),							\
	FOR(struct hrtimer, NULL),						\
	FOR_NEW(const loff_t, NUMBER(#name)),					\
	FOR_NEW(const struct kstat, NUMBER("ino"), NUMBER("size"),		\
		NUMBER("dev"), NUMBER("mode")),					\
	FOR_NEW(const struct ltt_mapping, NUMBER("length"), NUMBER("prot"),	\
		NUMBER("flags"), NUMBER("offset")),				\
	FOR_NEW(const struct open_how, NUMBER("flags"), NUMBER("mode")),	\
	FOR_NEW(struct irqaction, any_text(#name)),				\
	FOR_NEW(struct k_sigaction, { NUMBER("handler") }),			\
	FOR_NEW(struct kernel_siginfo, NUMBER("code")),				\
	FOR_NEW(struct linux_binprm, any_text(#name)),				\
	FOR_NEW(struct sock, NEW(struct socket, world_file(#name))),		\
	FOR_NEW(const struct sock, NEW(struct socket, world_file(#name))),	\
	OTHERWISE(NUMBER(#name)))

#define EACH(op, first, ...)	op(first) __VA_OPT__(EACH2(op, __VA_ARGS__))
#define EACH2(op, first, ...)	op(first) __VA_OPT__(EACH3(op, __VA_ARGS__))
#define EACH3(op, first, ...)	op(first) __VA_OPT__(EACH4(op, __VA_ARGS__))
#define EACH4(op, first, ...)	op(first) __VA_OPT__(EACH5(op, __VA_ARGS__))
#define EACH5(op, first, ...)	op(first) __VA_OPT__(EACH6(op, __VA_ARGS__))
#define EACH6(op, first, ...)	op(first) __VA_OPT__(op(__VA_ARGS__))
#define DECLARE(parameter)	parameter;
#define CHOOSE(name)		{ name = ANY(name); }

#define HOST_TRACEPOINT(event, proto, args)				\
	void trace_##event(proto)					\
	{								\
		const struct tracepoint *__point = &__tracepoint_##event; \
									\
		for (unsigned int __i = 0; __i < __point->count; __i++)	\
			((probe_of_##event *)__point->probes[__i].function) \
				(__point->probes[__i].data, args);	\
	}								\
									\
	static void fire_##event(void)					\
	{								\
		bool __irqs_off = host_irqs_off;			\
		EACH(DECLARE, proto)					\
									\
		EACH(CHOOSE, args)					\
		host_irqs_off |= &__tracepoint_##event == &__tracepoint_sched_switch; \
		trace_##event(args);					\
		host_irqs_off = __irqs_off;				\
	}								\
									\
	struct tracepoint __tracepoint_##event = { #event, fire_##event }; \
	static struct tracepoint *const listed_##event			\
		__attribute__((section("tracepoints"), used)) = &__tracepoint_##event;

#undef LTT_EVENT_FN
#define LTT_EVENT_FN(event, reg, unreg, proto, args, ...)		\
	HOST_TRACEPOINT(event, PARAMS(proto), PARAMS(args))

#include <trace/events/ltt/syscall.h>
#include <trace/events/ltt/all.h>
#include "mainline.h"

/* What the state dump finds. */
struct pid *host_find_thread(int least)
{
	struct task_struct *task;

	if (least > world_source.count("threads"))
		return NULL;
	task = any_task("thread");
	task->pid = least + 1;
	task->files = task->signal = task;
	task->fs = NEW(struct fs_struct, { any_text("cwd") });
	return task->thread_pid;
}

int iterate_fd(void *files, unsigned int fd,
	       int (*visit)(const void *, struct file *, unsigned int), const void *data)
{
	unsigned int count = world_source.count("descriptors");
	int stop = 0;

	while (fd < count && !stop)
		stop = visit(data, world_file("file"), fd++);
	return stop;
}

int cgroup_path(struct cgroup *cgroup, char *path, size_t size)
{
	return strscpy(path, world_source.text("cgroup"), size);
}

int ltt_task_syscall(struct task_struct *task, u64 *arg0)
{
	*arg0 = NUMBER("arg0");
	return NUMBER("blocked") % 2 - 1;
}

struct file *ltt_task_exe(struct task_struct *task)
{
	return world_file("exe");
}

int ltt_task_next_mapping(struct task_struct *task, struct ltt_shared_map *mapping)
{
	if (mapping->path.name)
		return -ENOENT;
	mapping->start = NUMBER("address");
	mapping->end = mapping->start + NUMBER("length");
	mapping->writable = NUMBER("write");
	mapping->path = world_file("mapped")->f_path;
	return 0;
}

bool ltt_irq_name(unsigned int irq, char name[LTT_IRQ_NAME_SIZE])
{
	strscpy(name, world_source.text("irq"), LTT_IRQ_NAME_SIZE);
	return true;
}

void world_renew(void)
{
	unsigned int cpu;

	while (nr_objects)
		vfree(objects[--nr_objects]);
	for_each_possible_cpu(cpu) {
		host_running[cpu] = any_task("current");
		host_running[cpu]->irq_regs = (struct pt_regs){ NUMBER("ip"), true };
	}
}

static bool is_among(const char *name, const char *const *names)
{
	while (*names && strcmp(*names, name))
		names++;
	return *names;
}

struct ltt_session *world_session(const struct ltt_config *config, const char *const *names)
{
	DECLARE_BITMAP(events, LTT_EVENTS_MAX) = { };
	struct ltt_session *session;

	if (!ltt_catalog.count && host_module_init())
		abort();
	for (unsigned int i = 0; i < ltt_catalog.count; i++)
		assign_bit(i, events, !names || is_among(ltt_catalog.events[i]->name, names));
	world_renew();
	session = ltt_session_create(config, WORLD_CONSUMER);
	if (IS_ERR(session) || ltt_session_set_events(session, events))
		abort();
	return session;
}
