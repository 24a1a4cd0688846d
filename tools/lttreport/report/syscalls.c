// SPDX-License-Identifier: GPL-2.0
/* lttreport syscalls: counts, errors and latencies, and the set of calls used. */
#include "histogram.h"
#include "output/text.h"
#include "report.h"

#define BAR_WIDTH	40

struct tally {
	const struct host *host;
	const struct syscall *syscall;
	u64 count, errors;
	GArray *by_error;	/* of struct count */
	u64 on_cpu;		/* this and the next are of the calls that returned */
	struct histogram elapsed;
};

struct syscalls {
	struct host *host;
	GPtrArray *by_index;
	GPtrArray *tallies;
};

static const char *check(const struct host *host)
{
	if (!host->trace->has[EV_kernel_arch_syscall_entry])
		return host->trace->lttng ? "syscall_entry_* or kernel_arch_syscall_entry" :
					    "kernel_arch_syscall_entry";
	host_want(host, "calls are counted, but have no results or times",
		 EV_kernel_arch_syscall_exit, EV_OTHER);
	host_want(host, "time on a CPU is unknown; so are results and threads, unless events have a tid context",
		 EV_sched_switch, EV_OTHER);
	return NULL;
}

static void count_error(struct tally *tally, const char *name)
{
	struct count first = { name, 1 };

	tally->errors++;
	for (unsigned int i = 0; i < tally->by_error->len; i++) {
		struct count *count = &g_array_index(tally->by_error, struct count, i);

		if (count->name == name) {
			count->count++;
			return;
		}
	}
	g_array_append_val(tally->by_error, first);
}

void syscalls_count(struct syscalls *syscalls, const struct thread *thread, const struct call *call)
{
	struct tally *tally;
	void **slot;

	if (!call->entered || !call->syscall || !host_counts(syscalls->host, thread, call->begin))
		return;
	slot = array_slot(syscalls->by_index, call->syscall->index);
	tally = *slot;
	if (!tally) {
		tally = g_new0(struct tally, 1);
		tally->host = syscalls->host;
		tally->syscall = call->syscall;
		tally->by_error = g_array_new(false, false, sizeof(struct count));
		g_ptr_array_add(syscalls->tallies, tally);
		*slot = tally;
	}

	tally->count++;
	if (call->outcome != CALL_RETURNED)
		return;
	tally->on_cpu += call->times.on_cpu;
	histogram_add(&tally->elapsed, call->end - call->begin);
	if (call_error(call))
		count_error(tally, machine_error(syscalls->host->model->machine, call_error(call)));
}

struct syscalls *syscalls_new(struct host *host)
{
	struct syscalls *syscalls = g_new(struct syscalls, 1);

	*syscalls = (struct syscalls){ host, g_ptr_array_new(), g_ptr_array_new() };
	return syscalls;
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	syscalls_count(data, thread, call);
}

static void *start(struct host *host)
{
	static const struct observer observer = { .call = on_call };
	struct syscalls *syscalls = syscalls_new(host);

	model_watch(host->model, &observer, syscalls);
	return syscalls;
}

static void put_measure(struct output *out, const char *key, const char *heading, bool known,
			u64 ns)
{
	put_duration(known_if(out, known), key, heading, ns);
}

/* For JSON: the counts, by the least number of ns in each power of two. */
static void put_octaves(struct output *out, const struct histogram *histogram)
{
	struct count counts[HISTOGRAM_OCTAVES];
	char names[HISTOGRAM_OCTAVES][24];
	size_t nr = 0;

	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++) {
		if (!histogram->octaves[octave])
			continue;
		snprintf(names[nr], sizeof(names[nr]), "%llu", octave ? 1ULL << octave : 0);
		counts[nr] = (struct count){ names[nr], histogram->octaves[octave] };
		nr++;
	}
	put_counts(out, "histogram", NULL, counts, nr);
}

static void print_tallies(const GPtrArray *tallies, struct output *out)
{
	const char *abi_heading = NULL;

	for (unsigned int i = 0; i < tallies->len; i++) {
		const struct tally *tally = tallies->pdata[i];

		if (strcmp(tally->syscall->abi, tally->host->trace->abi))
			abi_heading = "ABI";
	}

	table_begin(out, "syscalls", "Syscalls");
	for (unsigned int i = 0; i < tallies->len; i++) {
		const struct tally *tally = tallies->pdata[i];
		const struct histogram *elapsed = &tally->elapsed;
		bool timed = elapsed->count;

		if (!table_row(out))
			continue;
		put_host(out, tally->host);
		put_text(out, "name", "SYSCALL", tally->syscall->name);
		put_text(out, "abi", abi_heading, tally->syscall->abi);
		put_int(out, "count", "COUNT", tally->count);
		put_int(out, "returned", NULL, elapsed->count);
		put_int(known_if(out, !trace_unavailable(tally->host->trace,
							 EV_kernel_arch_syscall_exit)),
			"errors", "ERRORS", tally->errors);
		put_measure(out, "on_cpu_ns", "ON CPU",
			    timed && tally->host->model->sees_switches, tally->on_cpu);
		put_measure(out, "elapsed_ns", "ELAPSED", timed, elapsed->sum);
		put_measure(out, "min_ns", "MIN", timed, elapsed->min);
		put_measure(out, "p50_ns", "P50", timed, histogram_percentile(elapsed, 50));
		put_measure(out, "p90_ns", "P90", timed, histogram_percentile(elapsed, 90));
		put_measure(out, "p99_ns", "P99", timed, histogram_percentile(elapsed, 99));
		put_measure(out, "max_ns", "MAX", timed, elapsed->max);
		put_counts(out, "errors_by_name", "ERRORS BY NAME",
			   (struct count *)tally->by_error->data, tally->by_error->len);
		put_octaves(out, elapsed);
	}
	table_end(out);
}

static void print_histogram(const struct tally *tally, struct output *out)
{
	const struct histogram *elapsed = &tally->elapsed;
	g_autoptr(GString) name = g_string_new(NULL);
	GString *title = g_string_new(NULL);
	char bar[BAR_WIDTH + 1];
	u64 most = 1, seen = 0;

	for (int octave = 0; octave < HISTOGRAM_OCTAVES; octave++)
		most = MAX(most, elapsed->octaves[octave]);
	text_escape(title,
		    g_string_append(host_prefix(name, tally->host), tally->syscall->name)->str);
	g_string_append(title, ", by elapsed time");

	table_begin(out, NULL, title->str);
	table_show_all(out);
	for (int octave = 0; seen < elapsed->count; octave++) {
		u64 count = elapsed->octaves[octave];

		seen += count;
		if (!seen || !table_row(out))
			continue;
		memset(bar, 0, sizeof(bar));
		memset(bar, '#', (count * BAR_WIDTH + most - 1) / most);
		put_duration(out, NULL, "FROM", octave ? 1ULL << octave : 0);
		put_int(out, NULL, "COUNT", count);
		put_text(out, NULL, " ", bar);
	}
	table_end(out);
	g_string_free(title, true);
}

static int by_name(const void *a, const void *b)
{
	const struct tally *x = *(struct tally *const *)a, *y = *(struct tally *const *)b;

	return compare(x->host, y->host) ?: strcmp(x->syscall->abi, y->syscall->abi) ?:
	       strcmp(x->syscall->name, y->syscall->name);
}

static int by_time(const void *a, const void *b)
{
	const struct tally *x = *(struct tally *const *)a, *y = *(struct tally *const *)b;

	return compare(y->on_cpu, x->on_cpu) ?: compare(y->count, x->count) ?: by_name(a, b);
}

static void print_used(GPtrArray *tallies, struct output *out, const char *title)
{
	GPtrArray *names = g_ptr_array_new();

	g_ptr_array_sort(tallies, by_name);
	table_begin(out, "used", title);
	for (unsigned int i = 0; i < tallies->len; i++) {
		const struct tally *tally = tallies->pdata[i];
		const struct tally *next = tallies->pdata[MIN(i + 1, tallies->len - 1)];

		g_ptr_array_add(names, (void *)tally->syscall->name);
		if (next != tally && next->host == tally->host &&
		    next->syscall->abi == tally->syscall->abi)
			continue;
		g_ptr_array_add(names, NULL);
		if (table_row(out)) {
			put_host(out, tally->host);
			put_text(out, "abi", "ABI", tally->syscall->abi);
			put_words(out, "syscalls", "SYSCALLS", (char **)names->pdata);
		}
		g_ptr_array_set_size(names, 0);
	}
	table_end(out);
	g_ptr_array_unref(names);
}

static void print(const struct fleet *fleet, const GPtrArray *parts, struct output *out)
{
	const struct options *options = fleet->options;
	GPtrArray *tallies = g_ptr_array_new();
	unsigned int shown;

	for (unsigned int i = 0; i < parts->len; i++)
		g_ptr_array_extend(tallies, ((struct syscalls *)parts->pdata[i])->tallies, NULL,
				   NULL);
	g_ptr_array_sort(tallies, by_time);
	shown = MIN(options->top ?: G_MAXUINT, tallies->len);

	if (!(options->given & OPT_USED))
		print_tallies(tallies, out);
	for (unsigned int i = 0; (options->given & OPT_HISTOGRAM) && i < shown; i++)
		print_histogram(tallies->pdata[i], out);
	print_used(tallies, out, options->given & OPT_USED ? "Syscalls used" : NULL);
	g_ptr_array_unref(tallies);
}

const struct report syscalls_report = {
	.name = "syscalls",
	.check = check,
	.start = start,
	.print = print,
};
