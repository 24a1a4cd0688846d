// SPDX-License-Identifier: GPL-2.0
/*
 * Whether CPUs get in each other's way, which an instruction count cannot show. Real threads
 * play the two CPUs of the tracer's host build, and are timed by the clock on the wall.
 *
 * Writers record the syscall pair under a filter, as threads with consecutive ids. Then
 * lttctl's own code drains the buffers to tmpfs, with the checksums. The cases take turns.
 */
#include <err.h>
#include <pthread.h>
#include <sched.h>

#include "buffer/read.h"
#include "native.h"
#include "scaling_output.h"

#define ROUNDS		41
#define SUBBUF_SIZE	(256 << 10)
#define NR_SUBBUFS	64
/* Nearly a full buffer, at 20 bytes each. */
#define PAIRS		((NR_SUBBUFS - 2) * SUBBUF_SIZE / 20)

static struct ltt_session *session;
static pthread_barrier_t start;

struct player {
	unsigned int cpu;
	void (*work)(struct player *player);
	pthread_t thread;
	u64 ns, bytes;
};

/* The linker sends lttctl's calls of ioctl() here. */
int __wrap_ioctl(int device, unsigned long request, const struct ltt_save *save)
{
	struct file file = { .output = fdopen(dup(save->fd), "w") };
	int error;

	if (request != LTT_IOC_SAVE || !file.output || fseeko(file.output, save->offset, SEEK_SET))
		errx(1, "unexpected request");
	setbuf(file.output, NULL);
	error = ltt_channel_save(&session->channel, save, &file);
	return fclose(file.output) ?: error;
}

static void write_pairs(struct player *player)
{
	for (unsigned int i = 0; i < PAIRS; i++)
		syscall_pair();
}

static void drain(struct player *player)
{
	const u8 *buffer = ltt_channel_buffer(&session->channel, player->cpu);
	struct ltt_packet header = { .cpu_id = player->cpu };

	while (!ltt_channel_peek(&session->channel, &header)) {
		player->bytes += header.packet_size / BITS_PER_BYTE;
		output_save(&header, buffer + sizeof(header) +
				     (header.packet_seq_num - 1) % NR_SUBBUFS * SUBBUF_SIZE);
	}
}

/* Each player has a real CPU to itself. */
static void pin(unsigned int index)
{
	cpu_set_t cpus;
	int cpu = -1;

	if (sched_getaffinity(0, sizeof(cpus), &cpus) || CPU_COUNT(&cpus) < nr_cpu_ids)
		errx(1, "this takes %d CPUs", nr_cpu_ids);
	for (unsigned int found = 0; found <= index;)
		found += !!CPU_ISSET(++cpu, &cpus);
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");
}

static void *play(void *argument)
{
	struct player *player = argument;
	u64 begin;

	host_cpu = player->cpu;
	pin(player->cpu);
	pthread_barrier_wait(&start);
	begin = read_clock(CLOCK_MONOTONIC);
	player->work(player);
	player->ns = read_clock(CLOCK_MONOTONIC) - begin;
	return NULL;
}

/* Returns the slowest player. */
static struct player play_together(unsigned int count, void (*work)(struct player *player))
{
	struct player players[nr_cpu_ids], slowest = { };

	pthread_barrier_init(&start, NULL, count);
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		players[cpu] = (struct player){ cpu, work };
		if (pthread_create(&players[cpu].thread, NULL, play, &players[cpu]))
			errx(1, "cannot start a thread");
	}
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		pthread_join(players[cpu].thread, NULL);
		slowest = players[cpu].ns > slowest.ns ? players[cpu] : slowest;
	}
	pthread_barrier_destroy(&start);
	return slowest;
}

static void start_session(void)
{
	static const char *const events[] = {
		"kernel_arch_syscall_entry", "kernel_arch_syscall_exit", NULL
	};
	const struct ltt_config config = { "scaling", SUBBUF_SIZE, NR_SUBBUFS };
	struct ltt_rule rule = { LTT_RULE_UID };

	calibrate();
	update_clock(VDSO_CLOCKMODE_TSC);
	session = world_session(&config, events);
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		host_running[cpu]->pid = 1000 + cpu;
	rule.value = current->real_cred->uid;
	if (ltt_session_add_rule(session, &rule) || ltt_session_start(session))
		errx(1, "the session did not start");
}

static void check_recorded(u64 pairs)
{
	u64 events = 0;

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		struct ltt_stats stats = { cpu };

		ltt_channel_stats(&session->channel, &stats);
		events += stats.events;
	}
	if (events != 2 * pairs)
		errx(1, "%llu events were recorded, of %llu", events, 2 * pairs);
}

static void print_figure(double *values)
{
	sort_figures(values, ROUNDS);
	printf(" | %.2f (%.2f to %.2f)", values[ROUNDS / 2], values[ROUNDS / 10],
	       values[ROUNDS * 9 / 10]);
}

int main(void)
{
	double ns[nr_cpu_ids][ROUNDS], rates[nr_cpu_ids][ROUNDS];
	u64 pairs = 0;

	start_session();
	for (unsigned int round = 0; round < ROUNDS; round++) {
		for (unsigned int count = 1; count <= nr_cpu_ids; count++) {
			struct player drained;

			update_clock(VDSO_CLOCKMODE_TSC);
			ns[count - 1][round] = (double)play_together(count, write_pairs).ns / PAIRS;
			pairs += count * PAIRS;
			output_open("/dev/shm", nr_cpu_ids, session->metadata);
			drained = play_together(count, drain);
			output_close();
			rates[count - 1][round] = (double)drained.bytes / drained.ns;
		}
	}
	check_recorded(pairs);

	puts("| CPUs at once | ns for a pair | GB/s that each drains |\n|---|---|---|");
	for (unsigned int count = 1; count <= nr_cpu_ids; count++) {
		printf("| %u", count);
		print_figure(ns[count - 1]);
		print_figure(rates[count - 1]);
		puts(" |");
	}
	return 0;
}
