// SPDX-License-Identifier: GPL-2.0
/*
 * samples DIRECTORY
 *
 * Write the three traces that tests/trace_format keeps a record of. They must
 * come out the same for as long as the format does.
 */
#include <err.h>
#include <sys/stat.h>

#include "consumer.h"
#include "schema/prototypes.h"
#include "schema/stack.h"
#include "schema/values.h"
#include "timekeeper.h"
#include "world.h"

#define GETPPID		110
#define OPENAT		257
#define UNSHARE		272
#define IP		0x7f0102030405

static const char *const few_events[] = {
	"kernel_arch_syscall_entry", "kernel_arch_syscall_exit", "fs_open", "sched_switch",
	"ltt_filter", NULL
};

static struct ltt_session *session;
static char directory[PATH_MAX];

static void create(const char *parent, const char *name, u32 context, const char *const *events)
{
	struct ltt_config config = { "sample", SZ_128K, 4, .context = context };

	snprintf(directory, sizeof(directory), "%s/%s", parent, name);
	if (mkdir(directory, 0777))
		err(1, "cannot make %s", directory);
	timekeeper_set(NSEC_PER_SEC, NSEC_PER_SEC, 0, 0);
	session = world_session(&config, events);
	host_running[1]->pid++;
}

static void start(void)
{
	if (ltt_session_start(session))
		errx(1, "the session did not start");
}

static void save(struct ltt_packet *packet)
{
	consumer_save_packet(directory, packet);
}

static void finish(void)
{
	struct ltt_packet *packet = vmalloc(session->config.subbuf_size);
	unsigned int cpu;

	timekeeper_pass(1000);
	ltt_session_stop(session);
	for_each_possible_cpu(cpu)
		while (consumer_read(session, cpu, 0, packet) > 0)
			save(packet);
	consumer_save_metadata(directory, session);
	ltt_session_destroy(session);
	vfree(packet);
}

static void enter(long id, unsigned long ip)
{
	timekeeper_pass(100);
	trace_kernel_arch_syscall_entry(&(struct pt_regs){ ip }, id);
}

static void leave(u64 duration, long ret)
{
	timekeeper_pass(duration);
	trace_kernel_arch_syscall_exit(ret);
}

static void open_file(u64 delay, const char *name, int fd)
{
	const struct file *file = world_file(name);

	enter(OPENAT, IP);
	timekeeper_pass(delay);
	trace_fs_open(fd, AT_FDCWD, file->f_path.name, &(struct open_how){ O_CLOEXEC },
		      fd < 0 ? 0 : ltt_file_dev(file), fd < 0 ? 0 : ltt_file_ino(file));
	leave(100, fd);
}

static void nmi(const struct ltt_stream *stream, const char *record, const char *fields)
{
	__tracepoint_fs_open.fire();
}

/* Both headers, narrow and wide syscalls, each ABI, a loss, a flush and a pause. */
static void write_headers(const char *parent)
{
	create(parent, "headers", 0, few_events);
	start();
	enter(GETPPID, IP);
	leave(BIT(LTT_HEADER_TIME_BITS) - 1, 1);
	enter(GETPPID, IP);
	leave(BIT(LTT_HEADER_TIME_BITS), 1);
	open_file(100, "/etc/hostname", 3);
	open_file(NSEC_PER_SEC, "", -ENOENT);
	ltt_channel_flush(&session->channel, false);

	enter(0, BIT(48));
	leave(100, BIT(32));
	enter(__X32_SYSCALL_BIT + GETPPID, 0x401000);
	leave(100, 1);
	current->thread_info.status = TS_COMPAT;
	enter(64, 0x8049000);
	witness_report = nmi;
	leave(100, 1);
	witness_report = NULL;
	current->thread_info.status = 0;

	ltt_session_stop(session);
	timekeeper_pass(NSEC_PER_SEC);
	start();
	host_cpu = 1;
	open_file(100, "/etc/passwd", 4);
	host_cpu = 0;
	finish();
}

/* Every context, and a thread that ceases to pass a filter. */
static void write_context(const char *parent)
{
	struct ltt_rule rule = { LTT_RULE_UID };

	create(parent, "context", LTT_CONTEXT_TID | LTT_CONTEXT_PID | LTT_CONTEXT_COMM |
				  LTT_CONTEXT_UID | LTT_CONTEXT_CGROUP, few_events);
	rule.value = current->real_cred->uid;
	if (ltt_session_add_rule(session, &rule))
		errx(1, "the filter was refused");
	start();
	open_file(NSEC_PER_SEC, "/etc/hostname", 3);
	current->real_cred->uid++;
	enter(GETPPID, IP);
	finish();
}

static const char *no_text(const char *name)
{
	return "";
}

/* With this, the dump finds its thread asleep in a call. */
static u64 all_ones(const char *name)
{
	return 1;
}

/* A call for each number of registers, with values that fit in 48 bits and one that does not. */
static void write_registers(void)
{
	for (long id = 0; id < 2 * LTT_REGISTERS_MAX; id++)
		trace_kernel_arch_syscall_entry(&(struct pt_regs){
			IP, .args = { id < LTT_REGISTERS_MAX ? -1 : BIT(47), 2, 3, 4, 5, 6 }
		}, id);
}

/* The events that need particular arguments. */
static void write_particulars(void)
{
	current->regs.nr = UNSHARE;
	current->fs = &(struct fs_struct){ };
	trace_kernel_arch_syscall_exit(0);
	current->regs.nr = 0;
	current->fs = NULL;
	trace_inet_sock_set_state(&(struct sock){ }, TCP_SYN_SENT, TCP_CLOSE);
	trace_signal_generate(SIGSEGV, &(struct kernel_siginfo){ 1, 0x10 }, current, 0, 0);
}

static void write_stacks(void)
{
	static const struct ltt_stack stack = {
		5, 4, { 0x1357, 64 }, 1, true, true, 2, LTT_USER_REGISTERS, 1,
		{ 0xffffffff81000010, 0xffffffff81000020 }, { IP, 0x7ffc0000, 0x7ffc0010 },
		{ 3ULL << LTT_WORD_VALUE_BITS | IP },
	};
	struct ltt_stream *stream = *per_cpu_ptr(session->channel.streams, host_cpu);

	guard(irqsave)();
	ltt_write_symbol(stream, stack.kernel[0], "schedule+0x10/0x80");
	for (int cause = LTT_STACK_SAMPLE; cause <= LTT_STACK_CALL; cause++)
		ltt_write_stack(stream, cause, &stack);
}

/* Each event, and again with empty strings. All at one time, so that a new one moves no other. */
static void write_events(const char *parent)
{
	const struct world_source usual = world_source;

	create(parent, "events", 0, NULL);
	start();
	consumer_dump(session, save);
	world_source.number = all_ones;
	consumer_dump(session, save);
	world_source = usual;
	for (unsigned int i = 0; i < ltt_catalog.count; i++) {
		const struct ltt_event *event = ltt_catalog.events[i];

		if (!event->tracepoint)
			continue;
		event->tracepoint->fire();
		world_source.text = no_text;
		if (event->records[0]->nr_forms > 1)
			event->tracepoint->fire();
		world_source = usual;
	}
	write_registers();
	write_particulars();
	write_stacks();
	finish();
}

int main(int argc, char **argv)
{
	if (argc != 2)
		errx(2, "usage: samples DIRECTORY");
	host_poison = 0xa5;
	write_headers(argv[1]);
	write_context(argv[1]);
	write_events(argv[1]);
	return 0;
}
