// SPDX-License-Identifier: GPL-2.0
/*
 * The real probes, built by tests/host and run natively, writing to a flight
 * recorder of lttctl's default size. Packet switches count, and so does an update
 * of the clock before each batch. The tracepoint's dispatch is left out, as are
 * cli and sti, which a process may not use.
 *
 * Times are the thread's CPU time, and the cases take turns batch by batch, so that
 * a busy machine matters little.
 * Instructions are counted by single steps, so no hardware counter is needed.
 */
#include <err.h>

#include "native.h"
#include "schema/values.h"

#define BATCH		20000
#define ROUNDS		201
#define TRAP_FLAG	0x100

static struct ltt_session *session;
static const char name[] = "/usr/lib/x86_64-linux-gnu/libc.so.6";
static struct open_how how = { O_CLOEXEC };
static const struct file *file;

static void fs_open(void)
{
	CALL_PROBE(fs_open, 3, AT_FDCWD, name, &how, ltt_file_dev(file), ltt_file_ino(file));
}

static void counter_twice(void)
{
	rdtsc_ordered();
	rdtsc_ordered();
}

static void clock_twice(void)
{
	ktime_get_mono_fast_ns();
	ktime_get_mono_fast_ns();
}

static void nothing(void)
{
}

static struct bench {
	const char *key, *title;
	void (*run)(void);
	int clock_mode;
	unsigned int events;
	double ns[ROUNDS];
} benches[] = {
	{ "pair", "syscall pair, fast path", syscall_pair, VDSO_CLOCKMODE_TSC, 2 },
	{ "pair_slow", "syscall pair, slow path and clock call", syscall_pair,
	  VDSO_CLOCKMODE_NONE, 2 },
	{ "fs_open", "fs_open, fast path", fs_open, VDSO_CLOCKMODE_TSC, 1 },
	{ "fs_open_slow", "fs_open, slow path and clock call", fs_open, VDSO_CLOCKMODE_NONE, 1 },
	{ "counter", "two readings of the counter alone", counter_twice },
	{ "clock", "two clock calls alone", clock_twice },
};

#define for_each_bench(bench)						\
	for (bench = benches; bench < benches + ARRAY_SIZE(benches); bench++)

static u64 events_written(void)
{
	struct ltt_stats stats = { };

	ltt_channel_stats(&session->channel, &stats);
	return stats.events;
}

static double time_batch(const struct bench *bench)
{
	u64 events = events_written(), start, end;

	update_clock(bench->clock_mode);
	start = read_clock(CLOCK_THREAD_CPUTIME_ID);
	for (unsigned int i = 0; i < BATCH; i++)
		bench->run();
	end = read_clock(CLOCK_THREAD_CPUTIME_ID);
	if (events_written() - events != bench->events * BATCH)
		errx(1, "%s: events are missing", bench->title);
	return (double)(end - start) / BATCH;
}

static volatile sig_atomic_t steps;

static void count_step(int number)
{
	steps++;
}

/* The least of several, which leaves out a packet switch or a retry of the clock. */
static __attribute__((noipa)) int count_steps(void (*run)(void))
{
	int least = INT_MAX;

	for (unsigned int i = 0; i < 10; i++) {
		steps = 0;
		__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | TRAP_FLAG);
		run();
		__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~TRAP_FLAG);
		least = min_t(int, least, steps);
	}
	return least;
}

static void report(struct bench *bench, bool json)
{
	const double *ns = bench->ns;
	int instructions;

	update_clock(bench->clock_mode);
	instructions = count_steps(bench->run) - count_steps(nothing);
	sort_figures(bench->ns, ROUNDS);
	if (json)
		printf("%s\"%s\": {\"title\": \"%s\", \"instructions\": %d, \"ns\": %.1f, \"ns_p10\": %.1f, \"ns_p90\": %.1f}",
		       bench == benches ? "{" : ",\n ", bench->key, bench->title, instructions,
		       ns[ROUNDS / 2], ns[ROUNDS / 10], ns[ROUNDS * 9 / 10]);
	else
		printf("%-40s %12d %9.1f %7.1f %7.1f\n", bench->title, instructions,
		       ns[ROUNDS / 2], ns[ROUNDS / 10], ns[ROUNDS * 9 / 10]);
}

int main(int argc, char **argv)
{
	static const char *const events[] = {
		"kernel_arch_syscall_entry", "kernel_arch_syscall_exit", "fs_open", NULL
	};
	const struct ltt_config config = { "bench", 512 << 10, 8, LTT_SESSION_FLIGHT };
	bool json = argc == 2 && !strcmp(argv[1], "--json");
	struct bench *bench;

	if (argc > 1 && !json)
		errx(2, "usage: serializer [--json]");
	calibrate();
	update_clock(VDSO_CLOCKMODE_TSC);
	session = world_session(&config, events);
	file = world_file("file");
	if (ltt_session_start(session))
		errx(1, "the session did not start");

	for (unsigned int round = 0; round < ROUNDS; round++)
		for_each_bench(bench)
			bench->ns[round] = time_batch(bench);

	signal(SIGTRAP, count_step);
	if (!json)
		printf("%-40s %12s %9s %7s %7s\n", "", "instructions", "median ns", "10%", "90%");
	for_each_bench(bench)
		report(bench, json);
	if (json)
		puts("}");
	return 0;
}
