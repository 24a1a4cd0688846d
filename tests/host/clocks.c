// SPDX-License-Identifier: GPL-2.0
/*
 * The syscall pair on the clocks of KVM and Hyper-V. Each event's time is compared with what
 * the kernel would compute: the hypervisor's formula, rounded, and then the timekeeper's.
 * Meanwhile NTP changes the rate, and the hypervisor its page, as in a migration.
 *
 * For each clock this prints the events, those that called the kernel's clock, and how far
 * before and after that clock any event was dated.
 */
#include <err.h>

#include "world.h"

#define MACHINES	40
#define STEPS		5000

static struct tk_read_base *const mono = &host_timekeeper.tkr_mono;
static struct clocksource source = { .max_cycles = BIT(40) };
static u64 tsc, hz, clock_calls;
static u32 nominal_mult;

static u64 below(u64 limit)
{
	return ((u64)lrand48() << 31 | lrand48()) % limit;
}

static u64 source_now(void)
{
	const struct pvclock_vcpu_time_info *info = &host_pvclock.pvti;
	u64 delta = tsc - info->tsc_timestamp;

	if (source.vdso_clock_mode == VDSO_CLOCKMODE_TSC)
		return tsc;
	if (source.vdso_clock_mode == VDSO_CLOCKMODE_HVCLOCK)
		return ((u128)tsc * host_hyperv.tsc_scale >> 64) + host_hyperv.tsc_offset;
	delta = info->tsc_shift < 0 ? delta >> -info->tsc_shift : delta << info->tsc_shift;
	return info->system_time + (u64)((u128)delta * info->tsc_to_system_mul >> 32);
}

static u128 elapsed(void)
{
	return (u128)(source_now() - mono->cycle_last) * mono->mult + mono->xtime_nsec;
}

static u64 truth(void)
{
	return mono->base + (elapsed() >> mono->shift);
}

u64 ktime_get_mono_fast_ns(void)
{
	clock_calls++;
	return truth();
}

u64 rdtsc_ordered(void)
{
	return tsc;
}

static void tick(void)
{
	const u128 time = elapsed();

	mono->base += time >> mono->shift;
	mono->xtime_nsec = time % BIT(mono->shift);
	mono->cycle_last = source_now();
	mono->mult = (u64)nominal_mult * (999500 + below(1001)) / 1000000;
	host_notify(host_on_update, 0);
}

/* The clock source goes on from @units, on a TSC of another rate and a slightly other value. */
static void migrate(u64 units)
{
	struct pvclock_vcpu_time_info *info = &host_pvclock.pvti;

	hz = 500000000 + below(4 * NSEC_PER_SEC);
	tsc += below(1000000);
	*info = (struct pvclock_vcpu_time_info){ info->version + 2, tsc, units, 0, 1, info->flags };
	while (((u128)NSEC_PER_SEC << (32 - info->tsc_shift)) / hz < BIT(31))
		info->tsc_shift--;
	info->tsc_to_system_mul = ((u128)NSEC_PER_SEC << (32 - info->tsc_shift)) / hz;
	host_hyperv.tsc_sequence++;
	host_hyperv.tsc_scale = ((u128)(NSEC_PER_SEC / 100) << 64) / hz;
	host_hyperv.tsc_offset = units - (u64)((u128)tsc * host_hyperv.tsc_scale >> 64);
}

static void choose_source(int mode)
{
	const u64 now = mono->clock ? truth() : NSEC_PER_SEC;
	const u64 unit_hz = mode == VDSO_CLOCKMODE_TSC ? hz :
			    mode == VDSO_CLOCKMODE_HVCLOCK ? NSEC_PER_SEC / 100 : NSEC_PER_SEC;

	source.vdso_clock_mode = mode;
	nominal_mult = (NSEC_PER_SEC << 23) / unit_hz;
	*mono = (struct tk_read_base){ &source, source_now(), 0, nominal_mult, 23, now };
	host_notify(host_on_update, 0);
}

struct totals {
	u64 events, calling;
	s64 least, most;
};

static void fire(const struct ltt_stream *stream, struct totals *totals)
{
	const u64 calls = clock_calls, events = stream->events;

	trace_kernel_arch_syscall_exit(0);
	if (stream->events != events + 1)
		errx(1, "an event is missing");
	totals->events++;
	totals->calling += clock_calls != calls;
	totals->least = min(totals->least, (s64)(stream->time - truth()));
	totals->most = max(totals->most, (s64)(stream->time - truth()));
}

/* The session starts on @first, and then the kernel changes to @mode. */
static void play(int first, int mode, struct totals *totals)
{
	static const char *const events[] = { "kernel_arch_syscall_exit", NULL };
	const struct ltt_config config = { "clocks", 64 << 10, 2, LTT_SESSION_FLIGHT };
	struct ltt_session *session;

	tsc = below(BIT(58));
	migrate(below(BIT(50)));
	mono->clock = NULL;
	choose_source(first);
	session = world_session(&config, events);
	if (ltt_session_start(session))
		errx(1, "the session did not start");
	choose_source(mode);
	for (unsigned int step = 0; step < STEPS; step++) {
		tsc += 2000 + below(200000);
		if (!below(50))
			tick();
		else if (!below(2000))
			migrate(source_now());
		fire(*per_cpu_ptr(session->channel.streams, 0), totals);
	}
	ltt_session_destroy(session);
}

static void check(const char *name, int first, int mode, u8 flags)
{
	struct totals totals = { };

	host_pvclock.pvti.flags = flags;
	for (unsigned int machine = 0; machine < MACHINES; machine++)
		play(first, mode, &totals);
	printf("%s %llu %llu %lld %lld\n", name, totals.events, totals.calling, totals.least,
	       totals.most);
}

int main(void)
{
	check("kvm", VDSO_CLOCKMODE_PVCLOCK, VDSO_CLOCKMODE_PVCLOCK, PVCLOCK_TSC_STABLE_BIT);
	check("hyperv", VDSO_CLOCKMODE_HVCLOCK, VDSO_CLOCKMODE_HVCLOCK, 0);
	check("unstable", VDSO_CLOCKMODE_PVCLOCK, VDSO_CLOCKMODE_PVCLOCK, 0);
	check("changed", VDSO_CLOCKMODE_TSC, VDSO_CLOCKMODE_PVCLOCK, PVCLOCK_TSC_STABLE_BIT);
	return 0;
}
