// SPDX-License-Identifier: GPL-2.0
/*
 * Any events with any fields, through the model and every report and export.
 * This stands in for input/, since libbabeltrace2 would take nearly all the time.
 *
 * An event is a byte each for its type, its CPU and delay, and its number of
 * fields; then two for each field, its number and its value.
 */
#include "fuzz.h"
#include "input/find.h"
#include "input/reader.h"
#include "report/fleet.h"

#define CPUS		3
#define BEGIN		1000
#define END		9000
#define PICK(array, n)	((array)[(u64)(n) % G_N_ELEMENTS(array)])

struct fleet *__real_fleet_open(const struct options *options, bool track_files);
struct fleet *__wrap_fleet_open(const struct options *options, bool track_files);

struct event_class {
	bool has[NR_FIELDS];
	u8 values[NR_FIELDS];
};

struct reader {
	struct input input;
	const struct trace *trace;
	struct event_class fields;
	u64 now;
	unsigned int started;
	bool covered[CPUS];
};

static struct input events;
static u8 traits, lacks[2];
static struct fleet *fleet;

static struct trace *trace_new(const char *host)
{
	struct trace *trace = g_new(struct trace, 1);
	struct chunk *chunk = g_new0(struct chunk, 1);

	chunk->env = g_hash_table_new(g_str_hash, g_str_equal);
	*trace = (struct trace){
		.path = host, .host = host, .chunks = g_ptr_array_new(),
		.machine = "x86_64", .abi = "x86_64", .begin = BEGIN, .end = END,
		.lttng = traits & 1, .dialect = traits & 1 ? DIALECT_BRIDGE : DIALECT_LTT,
		.has_dump = traits & 2, .filter_tasks = traits & 4, .filter_syscalls = traits & 8,
		.consumer_pid = traits & 16 ? 3 : 0,
	};
	g_ptr_array_add(trace->chunks, chunk);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		trace->has[type] = type != lacks[0] && type != lacks[1];
	return trace;
}

GPtrArray *traces_find(char *const *paths, GPtrArray *hosts)
{
	GPtrArray *traces = g_ptr_array_new();

	g_ptr_array_add(traces, trace_new("a"));
	if (traits & 32)
		g_ptr_array_add(traces, trace_new("\033b"));
	return traces;
}

void trace_inspect(struct trace *trace)
{
}

struct reader *reader_open(struct trace *trace)
{
	struct reader *reader = g_new(struct reader, 1);

	*reader = (struct reader){ .input = events, .trace = trace, .now = BEGIN };
	return reader;
}

void reader_close(struct reader *reader)
{
	g_free(reader);
}

/* What the real reader promises: gaps begin and end in turn, and only the dump has no CPU. */
static void keep_promises(struct reader *reader, struct event *event)
{
	bool *covered = &reader->covered[event->cpu];

	if (event->type == EV_GAP_BEGIN || event->type == EV_GAP_END ||
	    (!*covered && (!reader->trace->lttng || event->type == EV_PACKET))) {
		event->type = *covered ? EV_GAP_BEGIN : EV_GAP_END;
		*covered = !*covered;
	} else if (event_is_dump(event) && !reader->trace->lttng) {
		event->cpu = CPU_NONE;
	}
	if (event->type != EV_OTHER && event->type <= EV_GAP_END) {
		event->tid = event->type == EV_GAP_BEGIN ? TID_UNKNOWN : event_int(event, F_tid);
		event->class = NULL;
		return;
	}
	event->name = event_type_name(event->type) ?: "other";
	if (traits & 64)
		event->tid = event_int_or(event, F_waker_tid, TID_UNKNOWN);
}

bool reader_next(struct reader *reader, struct event *event)
{
	struct input *input = &reader->input;
	u8 where, field;

	*event = (struct event){ EV_GAP_BEGIN, BEGIN, reader->started, TID_UNKNOWN, TID_UNKNOWN };
	if (reader->started < CPUS)
		return ++reader->started;
	if (!input->size)
		return false;

	event->type = take(input) % NR_EVENT_TYPES;
	where = take(input);
	event->cpu = (where & 3) % CPUS;
	reader->now = MIN(reader->now + (where >> 2), END);
	event->time = reader->now;
	event->class = memset(&reader->fields, 0, sizeof(reader->fields));
	for (int count = take(input) % 16; count; count--) {
		field = take(input) % NR_FIELDS;
		reader->fields.has[field] = true;
		reader->fields.values[field] = take(input);
	}
	keep_promises(reader, event);
	return true;
}

bool event_has(const struct event *event, enum field field)
{
	return event->class->has[field];
}

s64 event_int_or(const struct event *event, enum field field, s64 otherwise)
{
	static const s64 rare[] = {
		-1, -2, -100, -4096, 0100, 01000, 0x200, 0x600, 0x8000, 0040755, 0100644, 0140777,
		G_MININT32, G_MAXINT32, G_MININT64, G_MAXINT64,
	};
	u8 value = event->class->values[field];

	if (!event_has(event, field))
		return otherwise;
	return value < 128 ? value : PICK(rare, value);
}

s64 event_int(const struct event *event, enum field field)
{
	return event_int_or(event, field, 0);
}

const char *event_string(const struct event *event, enum field field)
{
	static const char *const strings[] = {
		"", "a", "/", "/a", "/a/b", "../b/./c", "socket:[3]", "anon_inode:x", "::1", "AF_INET",
		"queued", "\033[0m\n<\xff\"\\ and more than a name can hold", "..",
	};

	return PICK(strings, event->class->values[field]);
}

const char *event_label(const struct event *event, enum field field)
{
	return event_has(event, field) ? event_string(event, field) : NULL;
}

char **event_strings(const struct event *event, enum field field)
{
	return g_strsplit(event_string(event, field), "/", 0);
}

enum task_state event_task_state(const struct event *event, enum field field)
{
	return event->class->values[field] % (TASK_DEAD_IF_EXITING + 1);
}

const struct syscall *event_syscall(const struct event *event)
{
	static const struct syscall syscalls[] = {
		{ "read", "x86_64", 0, true }, { "openat", "x86_64", 1, true },
		{ "execve", "x86_64", 2, true }, { "kill", "x86_64", 3, true },
		{ "mmap2", "i386", 4, true, true }, { "socketcall", "i386", 5, true, false, true },
		{ "io_uring_enter", "x86_64", 6, true }, { "\033sigreturn", "\n", 7 },
		{ "sendfile", "x86_64", 8, true },
	};

	return event_has(event, F_syscall_id) ?
	       &PICK(syscalls, event->class->values[F_syscall_id]) : NULL;
}

void event_format(GString *out, const struct event *event)
{
	g_string_append(out, "field=0");
}

struct fleet *__wrap_fleet_open(const struct options *options, bool track_files)
{
	fleet = __real_fleet_open(options, track_files);
	return fleet;
}

static void assert_adds_up(const struct model *model, const struct times *times, u64 begin, u64 end)
{
	u64 left = CLAMP(end, model->from, model->to) - CLAMP(begin, model->from, model->to);

	for (int state = 0; state < NR_STATES; state++) {
		assert(times->in[state] <= left);
		left -= times->in[state];
	}
	assert(!left);
}

static void check_times(const struct model *model)
{
	for (unsigned int i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		assert_adds_up(model, &thread->times, thread->begin, thread->end);
	}
	for (unsigned int i = 0; i < CPUS; i++)
		assert_adds_up(model, &((struct cpu *)model->cpus->pdata[i])->times, BEGIN, END);
}

void fuzz(struct input *input)
{
	static const char *const commands[] = {
		"html -o-", "log", "log --raw --json", "export --format=perfetto -o-",
		"export --format=lttng -o out", "export --format=svg -o- --top=2", "time --json",
		"syscalls --histogram --used", "files --json", "procs --json", "stalls --top=1",
		"info --json",
	};
	static const char *const selections[] = { "", " --pid=2", " --begin=100ns --end=900ns" };
	const char *command = PICK(commands, take(input));
	g_autofree char *line = g_strconcat(command, " in", PICK(selections, take(input)), NULL);
	int status;

	traits = take(input);
	lacks[0] = take(input);
	lacks[1] = take(input);
	events = *input;
	status = run_tool(line);
	for_each_host(host, fleet) {
		if (!status)
			check_times(host->model);
		model_free(host->model);
		trace_free(host->trace);
	}
}
