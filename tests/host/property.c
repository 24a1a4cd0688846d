// SPDX-License-Identifier: GPL-2.0
/*
 * property DIRECTORY FIRST [LAST]
 *
 * For each seed from FIRST to LAST, play a random session into DIRECTORY/SEED and
 * compare the trace with what was fired. Then play it again with another poison,
 * which must change no byte that the consumer gets. A trace that fails is kept.
 */
#include <err.h>
#include <ftw.h>
#include <sys/stat.h>

#include "consumer.h"
#include "expect.h"
#include "timekeeper.h"
#include "world.h"

#define PHASES		12
#define STEPS		400	/* in each */
#define CLOCK_ERROR_NS	1

/* How often things happen, as one time in so many, or never for 0. It changes with each phase. */
static struct {
	unsigned int disturbance, gap, long_text, wide_number, request, other_cpu, other_event;
	struct tracepoint *favourite;
	bool to_the_brim;
} odds;

/* A tracepoint that is being passed, or the state dump. */
struct firing {
	u64 time, lost;		/* at its start; the time moves on with each event */
	unsigned int written;
	char pair[128];		/* the fields of a syscall's entry or exit */
};

static struct run {
	unsigned short random[3];
	struct ltt_session *session;
	const char *directory;	/* NULL in the replay */
	struct firing *firing;
	unsigned int probes;	/* running, one within another */
	bool nmi, updating, crowded, flight, on;
	u64 lost[nr_cpu_ids], pauses, digest;
	u32 files[nr_cpu_ids], state_file;
} run;

static struct {
	u64 events, lost_full, lost_nested, packets, overtaken;
	DECLARE_BITMAP(seen, LTT_EVENTS_MAX);
} totals;

static u64 any(void)
{
	u64 high = jrand48(run.random);

	return high << 32 | (u32)jrand48(run.random);
}

static u64 below(u64 limit)
{
	return (any() >> 8) % limit;
}

static bool one_in(unsigned int n)
{
	return n && !below(n);
}

#define ONE_OF(...)	({ const u64 __all[] = { __VA_ARGS__ }; __all[below(ARRAY_SIZE(__all))]; })

static u64 random_number(const char *name)
{
	u64 edge;

	if (!one_in(odds.wide_number))
		return below(ONE_OF(1, 8, 600));
	edge = BIT(ONE_OF(0, 8, 15, 16, 30, 31, 32, 47, 48, 63)) + below(3) - 1;
	return ONE_OF(edge, edge, -edge, any() >> below(64));
}

static unsigned int random_count(const char *name)
{
	return below(ONE_OF(4, 20, 40));
}

/* Lengths gather around the sizes of fields. Any byte but NUL may occur. */
static const char *random_text(const char *name)
{
	static char text[PATH_MAX + 8];
	size_t length = one_in(6) ? 0 : below(20);
	u64 bytes = any();

	if (one_in(odds.long_text))
		length = ONE_OF(16, 64, 109, PATH_MAX, 8 + below(PATH_MAX - 8)) + below(8) - 4;
	for (size_t i = 0; i < length; i++)
		text[i] = (u8)((bytes >> i % 57) + i / 57) ?: 1;
	text[length] = '\0';
	return text;
}

/* Mostly around the short timestamp's width, or a multiple of it. */
static void pass_time(void)
{
	u64 edge = ONE_OF(BIT(24), BIT(24), BIT(24) * (1 + below(4)), BIT(below(41)) + 2);

	timekeeper_pass(one_in(odds.gap) ? edge + below(5) - 2 : below(ONE_OF(1, 3, 2000)));
}

static void set_clock(u64 now)
{
	timekeeper_set(now, ONE_OF(1000000, 24000000, NSEC_PER_SEC + below(4 * NSEC_PER_SEC),
				   NSEC_PER_SEC + below(4 * NSEC_PER_SEC)),
		       any() >> ONE_OF(1, 5, 5, 5), one_in(4) ? 1000 + below(1000) : 0);
}

static void update_clock(void)
{
	if (run.updating)
		return;
	run.updating = true;
	if (one_in(30))
		set_clock(timekeeper_now());
	else
		timekeeper_tick((int)below(1001) - 500);
	run.updating = false;
}

static void print_context(FILE *out, u32 context)
{
	if (context & LTT_CONTEXT_TID)
		fprintf(out, " tid=%d", current->pid);
	if (context & LTT_CONTEXT_PID)
		fprintf(out, " pid=%d", current->tgid);
	if (context & LTT_CONTEXT_COMM)
		fprintf(out, " comm=\"%s\"", *current->comm ? current->comm : "?");
	if (context & LTT_CONTEXT_UID)
		fprintf(out, " uid=%u", current->real_cred->uid);
	if (context & LTT_CONTEXT_CGROUP)
		fprintf(out, " cgroup=%llu", current->cgroups->dfl_cgrp->id);
}

static void note_event(const struct ltt_stream *stream, const char *record, const char *fields)
{
	bool entry = !strncmp(record, "entry_", 6), exit = !strncmp(record, "exit_", 5);
	bool registers = !strncmp(record, "narrow_", 7) || !strncmp(record, "wide_", 5);
	const char *name = entry ? "kernel_arch_syscall_entry" :
			   exit ? "kernel_arch_syscall_exit" :
			   registers ? "syscall_registers" : record;
	struct firing *firing = run.firing;
	struct range time = { firing->time - CLOCK_ERROR_NS, timekeeper_now() + CLOCK_ERROR_NS };
	struct range lost = { firing->lost, stream->id < nr_cpu_ids ? run.lost[stream->id] : 0 };
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	fputs(name, out);
	print_context(out, run.session->config.context);
	fputs(entry || exit ? firing->pair : fields, out);
	fclose(out);
	expect_event(stream->id, text, time, lost);
	firing->written++;
	/* The registers may have the time of the entry. */
	if (!entry)
		firing->time = timekeeper_now();
	for (unsigned int i = 0; i < ltt_catalog.count; i++)
		if (!strcmp(ltt_catalog.events[i]->name, name))
			set_bit(i, totals.seen);
}

/* The pair's probes choose among records, so here the arguments say what must come out. */
static void fire_entry(struct firing *firing)
{
	struct pt_regs *regs = world_regs("regs");
	long number = random_number("id");
	int id = number < INT_MIN || number > INT_MAX ? -1 : number;
	int abi = current->thread_info.status & TS_COMPAT ? 1 : id >= 0x40000000 ? 2 : 0;
	int length = sprintf(firing->pair, " syscall_id=%d ip=%lu", id, regs->ip);

	if (abi || id < 0 || id > 0xffff || regs->ip >= BIT(48))
		sprintf(firing->pair + length, " abi=%d", abi);
	trace_kernel_arch_syscall_entry(regs, number);
}

static void fire_exit(struct firing *firing)
{
	long ret = random_number("ret");

	sprintf(firing->pair, " ret=%ld", ret);
	trace_kernel_arch_syscall_exit(ret);
}

static struct tracepoint *any_tracepoint(void)
{
	return __start_tracepoints[below(__stop_tracepoints - __start_tracepoints)];
}

/* Chance seldom fills a packet to its last byte. This does, with ever smaller events. */
static struct tracepoint *filler(const struct ltt_stream *stream)
{
	size_t room = stream->packet ? (u8 *)stream->packet + stream->packet_size - stream->pos : 0;

	if (room > PATH_MAX + 200)
		return &__tracepoint_ltt_mark;
	return room > 200 ? &__tracepoint_sched_switch : NULL;
}

static struct tracepoint *choose_tracepoint(const struct ltt_stream *stream, bool interrupt)
{
	struct tracepoint *const entry = &__tracepoint_kernel_arch_syscall_entry;
	struct tracepoint *const exit = &__tracepoint_kernel_arch_syscall_exit;
	struct tracepoint *point = odds.favourite;

	if (odds.to_the_brim)
		point = filler(stream);
	else if (one_in(odds.other_event))
		point = any_tracepoint();
	if (!point)
		point = one_in(3) ? exit : entry;
	while (interrupt && (point == entry || point == exit))
		point = any_tracepoint();
	return point;
}

/* Each change of a CPU's tracking state counts up, as in the kernel. */
static void set_watching(unsigned int cpu, bool watching)
{
	if (!!(host_tracking[cpu].state & CT_RCU_WATCHING) != watching)
		host_tracking[cpu].state += CT_RCU_WATCHING;
}

/* The probes of these write only for some of their tracepoint's arguments. */
static bool is_conditional(const struct ltt_event *event)
{
	return !strcmp(event->name, "net_connect_result") || !strcmp(event->name, "signal_fault") ||
	       (event->member && !strncmp(event->name, "task_", 5));
}

static unsigned int count_events(const struct tracepoint *point)
{
	unsigned int count = 0, i;

	for_each_set_bit(i, run.session->attached, ltt_catalog.count)
		count += ltt_catalog.events[i]->tracepoint == point &&
			 !is_conditional(ltt_catalog.events[i]);
	return count;
}

/* An event may go unwritten only if it cut into another writer, or there was no room. */
static void fire(bool interrupt)
{
	struct ltt_stream *stream = *per_cpu_ptr(run.session->channel.streams, host_cpu);
	struct firing firing = { timekeeper_now(), run.lost[host_cpu] }, *outer = run.firing;
	struct tracepoint *point = choose_tracepoint(stream, interrupt);
	unsigned int wanted = run.on || stream->on ? count_events(point) : 0;

	set_watching(host_cpu, true);
	run.firing = &firing;
	if (!run.probes++)
		host_relay_fence(stream->buf);
	if (point == &__tracepoint_kernel_arch_syscall_entry)
		fire_entry(&firing);
	else if (point == &__tracepoint_kernel_arch_syscall_exit)
		fire_exit(&firing);
	else
		point->fire();
	if (!--run.probes)
		host_relay_fence(NULL);
	run.firing = outer;

	if (firing.written > wanted)
		errx(1, "%s was written while the stream was off", point->name);
	if (firing.written < wanted && !run.nmi && (run.flight || !relay_buf_full(stream->buf)))
		errx(1, "%s was lost without cause", point->name);
	run.lost[host_cpu] += wanted - firing.written;
}

static void interrupt(bool nmi)
{
	bool irqs_off = host_irqs_off;

	host_irqs_off = true;
	run.nmi = nmi;
	fire(true);
	run.nmi = false;
	host_irqs_off = irqs_off;
}

/* Other threads run while the consumer is in the middle of a request. */
static void crowd(void)
{
	unsigned int cpu = host_cpu;

	run.crowded = true;
	host_cpu = below(nr_cpu_ids);
	for (u64 count = below(ONE_OF(3, 3, 100)); count; count--)
		fire(false);
	host_cpu = cpu;
	run.crowded = false;
}

/* Time stands still in an update, during which the old rate and the new are both right. */
static void disturb(void)
{
	/* A reader has few steps, and must often be overtaken all the same. */
	if (!one_in(odds.disturbance && run.flight && !run.probes ? 3 : odds.disturbance))
		return;
	switch (below(4)) {
	case 0:
		if (!run.updating)
			pass_time();
		break;
	case 1:
		update_clock();
		break;
	case 2:
		if (!run.nmi)
			interrupt(true);
		break;
	default:
		if (host_irqs_off)
			break;
		if (run.probes || run.crowded)
			interrupt(false);
		else
			crowd();
	}
}

static void digest(const u8 *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		run.digest = (run.digest ^ bytes[i]) * 0x100000001b3;
}

/* Returns the packet, or NULL. What a failed read leaves behind counts as seen too. */
static struct ltt_packet *read_packet(unsigned int cpu, u64 seq)
{
	struct ltt_packet *packet = vzalloc(run.session->config.subbuf_size);
	long size = consumer_read(run.session, cpu, seq, packet);

	if (size != -EAGAIN)
		digest((u8 *)packet, run.session->config.subbuf_size);
	if (size > 0 && size * BITS_PER_BYTE == packet->packet_size) {
		totals.packets++;
		return packet;
	}
	if (size != -EAGAIN && size != -ESTALE)
		errx(1, "a read gave %ld", size);
	totals.overtaken += size == -ESTALE && packet->magic;
	vfree(packet);
	return NULL;
}

static void drain(unsigned int cpu, u64 most)
{
	struct ltt_packet *packet;

	while (most-- && (packet = read_packet(cpu, 0))) {
		expect_packet(run.directory, run.files[cpu], packet, run.pauses);
		vfree(packet);
	}
}

/* From the newest packet back. With no writer about, it must get all that the buffer holds. */
static void snapshot(unsigned int cpu)
{
	struct range events = { expect_count(cpu) }, lost = { run.lost[cpu] };
	u32 file = expect_file(cpu, true), subbufs = run.session->config.nr_subbufs, count = 0;
	struct ltt_packet *packets[subbufs + 1];
	u64 seq = 0;

	while (count <= subbufs && seq != 1 &&
	       (packets[count] = read_packet(cpu, seq ? seq - 1 : 0)))
		seq = packets[count++]->packet_seq_num;
	if (!host_disturb && count != subbufs && seq != 1)
		errx(1, "a snapshot has %u packets of %u", count, subbufs);

	events.most = expect_count(cpu);
	lost.most = run.lost[cpu];
	expect_end(file, events, count ? lost : (struct range){ });
	while (count--) {
		expect_packet(run.directory, file, packets[count], run.pauses);
		vfree(packets[count]);
	}
}

static void take_dump_packet(struct ltt_packet *packet)
{
	digest((u8 *)packet, packet->packet_size / BITS_PER_BYTE);
	/* Between packets it writes to a file, and covers no time. */
	expect_packet(run.directory, run.state_file, packet, UINT64_MAX);
}

static void dump(void)
{
	struct firing firing = { timekeeper_now() };
	u64 count;

	run.firing = &firing;
	run.state_file = expect_file(LTT_STREAM_STATEDUMP, false);
	consumer_dump(run.session, take_dump_packet);
	count = expect_count(LTT_STREAM_STATEDUMP);
	expect_end(run.state_file, (struct range){ count, count }, (struct range){ });
	run.firing = NULL;
}

static void start(void)
{
	if (ltt_session_start(run.session))
		errx(1, "the session did not start");
	run.on = true;
}

static void stop(void)
{
	run.on = false;
	ltt_session_stop(run.session);
}

static void request(void)
{
	if (one_in(12)) {
		stop();
		run.pauses++;
		pass_time();
		start();
	} else if (run.flight) {
		snapshot(below(nr_cpu_ids));
	} else if (one_in(4)) {
		for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
			set_watching(cpu, cpu == host_cpu || one_in(2));
		ltt_channel_flush(&run.session->channel, one_in(2));
	} else {
		drain(below(nr_cpu_ids), 1 + below(4));
	}
}

static void play_phase(void)
{
	DECLARE_BITMAP(events, LTT_EVENTS_MAX) = { };
	bool suspended = one_in(8);

	odds.disturbance = ONE_OF(0, 0, 12, 40, 400);
	odds.gap = ONE_OF(0, 2, 30);
	odds.to_the_brim = one_in(3);
	odds.long_text = odds.to_the_brim ? 1 : ONE_OF(0, 2, 20);
	odds.wide_number = ONE_OF(0, 1, 4);
	odds.request = run.flight ? 100 : ONE_OF(0, 5, 5, 50);
	odds.other_cpu = ONE_OF(0, 2, 50);
	odds.other_event = ONE_OF(0, 1, 1, 10);
	odds.favourite = one_in(2) ? NULL : one_in(4) ? &__tracepoint_fs_exec : any_tracepoint();

	/* Now and then all events, or else the default ones. No call here sets an identity. */
	for (unsigned int i = 0; i < ltt_catalog.count; i++)
		assign_bit(i, events, (!is_conditional(ltt_catalog.events[i]) ||
				       ltt_catalog.events[i]->member) &&
			   (ltt_catalog.events[i]->flags & LTT_EVENT_DEFAULT || one_in(4)));
	ltt_session_set_events(run.session, events);

	if (suspended) {
		run.updating = true;
		timekeeper_suspend(below(100000));
		run.updating = false;
	}
	for (unsigned int step = 0; step < STEPS; step++) {
		if (one_in(16))
			world_renew();
		if (one_in(odds.other_cpu))
			host_cpu = below(nr_cpu_ids);
		if (one_in(20))
			update_clock();
		if (one_in(odds.request))
			request();
		pass_time();
		fire(false);
	}
	if (suspended)
		timekeeper_resume();
}

/* As the uapi says to finish. */
static void finish(unsigned int cpu)
{
	struct range events = { expect_count(cpu), expect_count(cpu) };
	struct ltt_stats stats = { .cpu = cpu };

	if (run.flight) {
		snapshot(cpu);
	} else {
		drain(cpu, UINT64_MAX);
		ltt_channel_flush(&run.session->channel, false);
		drain(cpu, UINT64_MAX);
		expect_end(run.files[cpu], events, (struct range){ run.lost[cpu], run.lost[cpu] });
	}
	ltt_channel_stats(&run.session->channel, &stats);
	if (stats.events != events.most || stats.lost != run.lost[cpu])
		errx(1, "CPU %u wrote %llu events and lost %llu, but counts %llu and %llu",
		     cpu, events.most, run.lost[cpu], stats.events, stats.lost);
	totals.events += stats.events;
	totals.lost_nested += stats.lost_nested;
	totals.lost_full += stats.lost - stats.lost_nested;
}

/* Returns a digest of all that the consumer got. */
static u64 play(u32 seed, u8 poison, const char *directory)
{
	struct ltt_config config = { "property" };
	unsigned int cpu;

	run = (struct run){ { 0x1717, seed, seed >> 16 }, .directory = directory };
	memset(&odds, 0, sizeof(odds));
	host_poison = poison;
	host_cpu = 0;
	host_nohz_full = one_in(2);
	set_clock(1 + below(BIT(ONE_OF(10, 40, 56))));

	/* By turns, so that eight seeds in a row have each mode with and without a context. */
	run.flight = seed % 2;
	config.context = seed % 4 == seed / 4 % 2 ? 1 + below(31) : 0;
	config.flags = run.flight ? LTT_SESSION_FLIGHT : 0;
	if (one_in(8))
		config.flags |= LTT_SESSION_NO_ARGV;
	config.subbuf_size = LTT_SUBBUF_SIZE_MIN + ONE_OF(0, 0, 0, 1, 16) * 4096;
	config.nr_subbufs = 2 + below(3);
	run.session = world_session(&config, NULL);
	for (cpu = 0; cpu < nr_cpu_ids && !run.flight; cpu++)
		run.files[cpu] = expect_file(cpu, false);

	host_disturb = disturb;
	start();
	for (unsigned int phase = 0; phase < PHASES; phase++)
		play_phase();
	dump();
	stop();
	host_disturb = NULL;
	for_each_possible_cpu(cpu)
		finish(cpu);

	if (directory)
		consumer_save_metadata(directory, run.session);
	ltt_session_destroy(run.session);
	expect_finish(directory);
	return run.digest;
}

static int remove_file(const char *path, const struct stat *stat, int type, struct FTW *walk)
{
	return remove(path);
}

static u32 parse_seed(const char *text)
{
	char *end;
	u64 seed = strtoull(text, &end, 10);

	if (!isdigit(*text) || *end || seed > U32_MAX)
		errx(2, "'%s' is not a seed from 0 to %u", text, U32_MAX);
	return seed;
}

int main(int argc, char **argv)
{
	static char directory[PATH_MAX];
	u64 first, last;

	if (argc != 3 && argc != 4)
		errx(2, "usage: property DIRECTORY FIRST [LAST]");
	first = parse_seed(argv[2]);
	last = parse_seed(argv[argc - 1]);
	if (last < first)
		errx(2, "the last seed is below the first");
	world_source = (struct world_source){ random_number, random_count, random_text };
	witness_report = note_event;

	for (u64 seed = first; seed <= last; seed++) {
		typeof(totals) once;
		u64 digest;

		snprintf(directory, sizeof(directory), "%s/%llu", argv[1], seed);
		/* So that every message tells the seed. */
		program_invocation_short_name = directory;
		if (mkdir(directory, 0777))
			err(2, "cannot make this directory");
		digest = play(seed, 0xa5, directory);
		once = totals;
		if (play(seed, 0x5a, NULL) != digest)
			errx(1, "poison reached the consumer");
		totals = once;
		nftw(directory, remove_file, 2, FTW_DEPTH | FTW_PHYS);
	}

	printf("events %llu\npackets %llu\n", totals.events, totals.packets);
	printf("lost_full %llu\nlost_nested %llu\n", totals.lost_full, totals.lost_nested);
	printf("overtaken %llu\nunseen", totals.overtaken);
	for (unsigned int i = 0; i < ltt_catalog.count; i++)
		if (!test_bit(i, totals.seen))
			printf(" %s", ltt_catalog.events[i]->name);
	putchar('\n');
	return 0;
}
