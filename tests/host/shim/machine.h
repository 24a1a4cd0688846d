/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs, interrupts and the clock. One thread plays each CPU in turn, except in a benchmark. */

/*
 * A point at which time may pass, an interrupt may come or another CPU may act.
 * There is one at each barrier, marked access, store of a field and clock reading.
 */
extern void (*host_disturb)(void);

#ifdef HOST_CHECKED
#define host_step()		(host_disturb ? host_disturb() : (void)0)
#define host_set_irqs_off(off)	(host_irqs_off = (off))
#define host_assert		assert
u64 rdtsc_ordered(void);
#else
/* A process may not turn interrupts off, so the benchmark goes without. */
#define host_step()		((void)0)
#define host_set_irqs_off(off)	((void)(off))
#define host_assert(condition)
#define rdtsc_ordered()		({ unsigned int __cpu; __builtin_ia32_rdtscp(&__cpu); })
#endif

#define ltt_cycles()		(rdtsc_ordered() << LTT_TSC_SHIFT)
#define barrier()		({ host_step(); asm volatile("" : : : "memory"); })
#define smp_mb			barrier
#define smp_rmb			barrier
#define smp_wmb			barrier
#define virt_rmb		barrier
#define READ_ONCE(x)		({ host_step(); *(volatile typeof(x) *)&(x); })
#define WRITE_ONCE(x, value)						\
	({ typeof(x) __v = (value); host_step(); *(volatile typeof(x) *)&(x) = __v; host_step(); })
#define smp_load_acquire(p)	READ_ONCE(*(p))
#define smp_store_release(p, v)	WRITE_ONCE(*(p), v)
#define data_race(expression)	(expression)
#define cpu_relax()		host_step()
#define cmpxchg(p, old, new)	({ host_step(); __sync_val_compare_and_swap(p, old, new); })

typedef int atomic_t;
#define atomic_read(p)		READ_ONCE(*(p))
#define atomic_read_acquire	atomic_read
#define atomic_set(p, v)	WRITE_ONCE(*(p), v)
#define atomic_xchg(p, v)	__sync_lock_test_and_set(p, v)

typedef long local_t;
#define local_inc(p)		(++*(p))
#define local_read(p)		READ_ONCE(*(p))

typedef unsigned int seqcount_t;
#define SEQCNT_ZERO(name)		0
#define raw_seqcount_begin(s)		(READ_ONCE(*(s)) & ~1)
#define read_seqcount_retry(s, start)	(READ_ONCE(*(s)) != (start))
#define raw_write_seqcount_begin(s)	WRITE_ONCE(*(s), *(s) + 1)
#define raw_write_seqcount_end		raw_write_seqcount_begin

#define nr_cpu_ids		2
extern __thread unsigned int host_cpu;
extern bool host_irqs_off;
extern struct task_struct *host_running[nr_cpu_ids];

#define smp_processor_id()		host_cpu
#define raw_smp_processor_id()		host_cpu
#define current				host_running[host_cpu]
#define in_task()			true
#define in_nmi()			false
#define in_hardirq()			true
#define cpu_online(cpu)			true
#define cpu_possible(cpu)		true
#define num_present_cpus()		nr_cpu_ids
#define cpumask_first(mask)		0
#define cpumask_next(cpu, mask)		((cpu) + 1)
#define for_each_possible_cpu(cpu)	for (cpu = 0; cpu < nr_cpu_ids; cpu++)
#define alloc_percpu(type)		calloc(nr_cpu_ids, sizeof(type))
#define free_percpu			free
#define per_cpu_ptr(pointer, cpu)	((pointer) + (cpu))
#define this_cpu_read(variable)		((&(variable))[host_cpu])
#define raw_cpu_read			this_cpu_read

#define local_irq_disable()		({ host_step(); host_set_irqs_off(true); })
#define local_irq_enable()		local_irq_restore(false)
#define local_irq_save(flags)		({ (flags) = host_irqs_off; local_irq_disable(); })
#define local_irq_restore(flags)	({ host_set_irqs_off(flags); host_step(); })
#define lockdep_assert_irqs_disabled()	host_assert(host_irqs_off)
#define lockdep_assert_irqs_enabled()	host_assert(!host_irqs_off)

static inline void host_irq_restore(const unsigned long *flags)
{
	local_irq_restore(*flags);
}

/* Requests never overlap here, so only the guard against interrupts has work to do. */
#define guard(kind)		guard_##kind
#define guard_irqsave()							\
	unsigned long __guard __cleanup(host_irq_restore); local_irq_save(__guard)
#define guard_cpus_read_lock()
#define guard_mutex(lock)	((void)(lock))
#define guard_preempt()
#define guard_rcu()
#define scoped_guard(...)
struct mutex { };
#define DEFINE_MUTEX(name)	struct mutex name
#define mutex_init(lock)
#define mutex_destroy(lock)
#define spin_lock(lock)
#define spin_unlock(lock)
#define cpus_read_lock()
#define cpus_read_unlock()
#define cond_resched()		host_step()
#define rcu_dereference(p)	(p)
#define rcu_dereference_raw(p)	(p)

void smp_call_function_single(unsigned int cpu, void (*function)(void *), void *data, bool wait);
void on_each_cpu(void (*function)(void *), void *data, bool wait);

/* A CPU is awake, and so must be interrupted, unless a test says otherwise. */
enum { CT_STATE_IDLE = 1, CT_STATE_MASK = 3, CT_RCU_WATCHING };
extern struct { atomic_t state; } host_tracking[nr_cpu_ids];
extern bool host_nohz_full;
#define context_tracking		host_tracking[0]
#define tick_nohz_full_enabled()	host_nohz_full
#define tick_nohz_full_cpu(cpu)		(host_nohz_full && (cpu))
#define cpumask_first_and(a, b)		0
#define synchronize_rcu()

/* Every CPU is up from the start, and stays so. */
enum cpuhp_state { CPUHP_BP_PREPARE_DYN };
extern int (*host_cpu_up)(unsigned int cpu, struct hlist_node *node);
int cpuhp_state_add_instance(enum cpuhp_state state, struct hlist_node *node);
#define cpuhp_setup_state_multi(state, name, up, down)	({ host_cpu_up = (up); (void)(down); 0; })
#define cpuhp_state_remove_instance_nocalls(state, node)
#define cpuhp_remove_multi_state(state)

/* The consumer never sleeps. */
typedef struct { } wait_queue_head_t;
struct irq_work { };
struct work_struct { };
typedef struct { } call_single_data_t;
#define INIT_CSD(csd, function, data)	((void)(function))
#define smp_call_function_single_async(cpu, csd)	((void)(cpu), 0)
#define init_waitqueue_head(queue)
#define waitqueue_active(queue)		false
#define wake_up_interruptible(queue)	((void)(queue))
#define IRQ_WORK_INIT_HARD(function)	((void)(function), (struct irq_work){ })
#define IRQ_WORK_INIT			IRQ_WORK_INIT_HARD
#define INIT_WORK(work, function)	((void)(function))
#define queue_work(queue, work)		((void)(work))
#define cancel_work_sync(work)
#define irq_work_queue(work)		((void)(work))
#define irq_work_sync(work)

struct timespec64 {
	s64 tv_sec;
	long tv_nsec;
};

#define NSEC_PER_SEC			1000000000L
#define ns_to_timespec64(ns)						\
	((struct timespec64){ (ns) / NSEC_PER_SEC, (ns) % NSEC_PER_SEC })
#define ktime_to_ns(time)		(time)
#define ktime_mono_to_real(time)	((time) + 1700000000 * NSEC_PER_SEC + 5)
u64 ktime_get_mono_fast_ns(void);

#define system_state			SYSTEM_RUNNING
#define SYSTEM_RUNNING			0
#define mul_u64_u32_shr(a, b, shift)	((u64)((u128)(a) * (b) >> (shift)))
#define abs				llabs

/* The pages that hypervisors publish. */
#define PVCLOCK_TSC_STABLE_BIT		1
extern struct pvclock_vsyscall_time_info {
	struct pvclock_vcpu_time_info {
		u32 version;
		u64 tsc_timestamp, system_time;
		u32 tsc_to_system_mul;
		int8_t tsc_shift;
		u8 flags;
	} pvti;
} host_pvclock;
extern struct ms_hyperv_tsc_page {
	u32 tsc_sequence;
	u64 tsc_scale;
	s64 tsc_offset;
} host_hyperv;
#define pvclock_get_pvti_cpu0_va()	(&host_pvclock)
#define hv_get_tsc_page()		(&host_hyperv)

enum { VDSO_CLOCKMODE_NONE, VDSO_CLOCKMODE_TSC, VDSO_CLOCKMODE_PVCLOCK, VDSO_CLOCKMODE_HVCLOCK };
enum { PM_HIBERNATION_PREPARE, PM_SUSPEND_PREPARE, PM_RESTORE_PREPARE, PM_POST_SUSPEND };
enum { NOTIFY_OK };

struct clocksource {
	int vdso_clock_mode;
	u64 max_cycles;
};

struct timekeeper {
	struct tk_read_base {
		struct clocksource *clock;
		u64 cycle_last, xtime_nsec;
		u32 mult, shift;
		s64 base;
	} tkr_mono;
};

struct notifier_block {
	int (*notifier_call)(struct notifier_block *block, unsigned long action, void *data);
};

extern struct timekeeper host_timekeeper;
extern struct notifier_block *host_on_update, *host_on_power;

static inline void host_notify(struct notifier_block *block, unsigned long action)
{
	if (block)
		block->notifier_call(block, action, &host_timekeeper);
}

#define pvclock_gtod_register_notifier(block)	host_notify(host_on_update = (block), 0)
#define pvclock_gtod_unregister_notifier(block)	(host_on_update = NULL)
#define register_pm_notifier(block)		(host_on_power = (block))
#define unregister_pm_notifier(block)		(host_on_power = NULL)

struct new_utsname {
	const char *nodename, *release, *machine;
};

#define init_utsname()		(&(struct new_utsname){ "host", "6.12.0", "x86_64" })
#define uuid_gen(uuid)		memset(uuid, 0x17, sizeof(uuid_t))
