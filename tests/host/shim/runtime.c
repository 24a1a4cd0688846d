// SPDX-License-Identifier: GPL-2.0
/* The shim's variables and functions. */
#include <stdarg.h>

#include "buffer/crash.h"
#include "session/session.h"

u8 host_poison;
void (*host_disturb)(void);
__thread unsigned int host_cpu;
bool host_irqs_off;
struct task_struct *host_running[nr_cpu_ids];
typeof(host_tracking) host_tracking = { { CT_RCU_WATCHING }, { CT_RCU_WATCHING } };
bool host_nohz_full;
int (*host_cpu_up)(unsigned int cpu, struct hlist_node *node);
struct timekeeper host_timekeeper;
struct pvclock_vsyscall_time_info host_pvclock;
struct ms_hyperv_tsc_page host_hyperv;
struct notifier_block *host_on_update, *host_on_power;

void *host_alloc(size_t size, u8 fill)
{
	void *memory;

	if (posix_memalign(&memory, 64, size))
		abort();
	return memset(memory, fill, size);
}

/* Not atomic: a writer may overtake it. */
unsigned long copy_to_user(void *to, const void *from, size_t size)
{
	host_step();
	memcpy(to, from, size / 2);
	host_step();
	memcpy(to + size / 2, from + size / 2, size - size / 2);
	return 0;
}

ssize_t strscpy(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size - 1);

	*(char *)mempcpy(to, from, length) = '\0';
	return from[length] ? -E2BIG : length;
}

void *memchr_inv(const void *bytes, int value, size_t size)
{
	for (; size; bytes++, size--)
		if (*(const u8 *)bytes != value)
			return (void *)bytes;
	return NULL;
}

/* A format with %pUb may have nothing else in it. */
void seq_buf_printf(struct seq_buf *buf, const char *format, ...)
{
	const char *uuid = strstr(format, "%pUb");
	va_list args;

	va_start(args, format);
	if (uuid) {
		const u8 *bytes = va_arg(args, uuid_t *)->b;

		seq_buf_printf(buf, "%.*s", (int)(uuid - format), format);
		for (size_t i = 0; i < sizeof(uuid_t); i++)
			seq_buf_printf(buf, "%s%02x", i >= 4 && i <= 10 && !(i % 2) ? "-" : "",
				       bytes[i]);
		seq_buf_puts(buf, uuid + strlen("%pUb"));
	} else if (!seq_buf_has_overflowed(buf)) {
		buf->len += vsnprintf(buf->text + buf->len, buf->size - buf->len, format, args);
	}
	va_end(args);
}

void smp_call_function_single(unsigned int cpu, void (*function)(void *), void *data, bool wait)
{
	unsigned int caller = host_cpu;

	guard(irqsave)();
	host_cpu = cpu;
	function(data);
	host_cpu = caller;
}

void on_each_cpu(void (*function)(void *), void *data, bool wait)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		smp_call_function_single(cpu, function, data, wait);
}

int cpuhp_state_add_instance(enum cpuhp_state state, struct hlist_node *node)
{
	unsigned int cpu;
	int err = 0;

	for_each_possible_cpu(cpu)
		err = err ?: host_cpu_up(cpu, node);
	return err;
}

int tracepoint_probe_register_prio(struct tracepoint *point, void *function, void *data, int prio)
{
	unsigned int i = point->count++;

	assert(i < ARRAY_SIZE(point->probes));
	for (; i && point->probes[i - 1].prio < prio; i--)
		point->probes[i] = point->probes[i - 1];
	point->probes[i] = (struct host_probe){ function, data, prio };
	return 0;
}

void tracepoint_probe_unregister(struct tracepoint *point, void *function, void *data)
{
	unsigned int kept = 0;

	for (unsigned int i = 0; i < point->count; i++)
		if (point->probes[i].function != function || point->probes[i].data != data)
			point->probes[kept++] = point->probes[i];
	point->count = kept;
}

void host_visit_tracepoints(void (*visit)(struct tracepoint *, void *), void *data)
{
	for (long i = 0; i < __stop_tracepoints - __start_tracepoints; i++)
		visit(__start_tracepoints[i], data);
}

/* The parts of the tracer that are left out: the device, triggers, stacks and the crash index. */
int ltt_control_init(void) { return 0; }
void ltt_control_exit(void) { }
void ltt_boot_start(void) { }
int ltt_samplers_init(void) { return 0; }
void ltt_samplers_exit(void) { }
u64 ltt_stacks_need(const struct ltt_stacks *stacks, const struct ltt_rule *rule) { return 0; }
int ltt_stacks_add(struct ltt_stacks *stacks, const struct ltt_rule *rule) { return -EINVAL; }
void ltt_stacks_trim(const struct ltt_stacks *stacks, unsigned long *events) { }
void ltt_stacks_select(struct ltt_stacks *stacks, const unsigned long *events) { }
int ltt_stacks_start(struct ltt_stacks *stacks) { return 0; }
void ltt_stacks_stop(struct ltt_stacks *stacks) { }
void ltt_stacks_destroy(struct ltt_stacks *stacks) { }
u64 ltt_triggers_need(const struct ltt_triggers *all, const struct ltt_rule *rule) { return 0; }
int ltt_triggers_add(struct ltt_triggers *triggers, const struct ltt_rule *rule) { return -EINVAL; }
int ltt_triggers_start(struct ltt_triggers *triggers) { return 0; }
void ltt_triggers_stop(struct ltt_triggers *triggers) { }
void ltt_triggers_destroy(struct ltt_triggers *triggers) { }
struct ltt_stream *ltt_crash_alloc_stream(unsigned int cpu)
{
	return vzalloc(sizeof(struct ltt_stream));
}

void ltt_crash_free_stream(struct ltt_stream *stream)
{
	free(stream);
}

void ltt_crash_withdraw(struct list_head *index) { }

int ltt_crash_publish_stream(struct ltt_stream *stream, const uuid_t *session,
			     const struct rchan_buf *buf)
{
	return 0;
}

int ltt_crash_publish_metadata(struct list_head *index, const uuid_t *session, const char *text,
			       size_t size)
{
	return 0;
}
