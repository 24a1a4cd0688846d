// SPDX-License-Identifier: GPL-2.0
/*
 * Any events with any fields, through the model and every report and export.
 * This stands in for the readers, so that each byte changes an event.
 *
 * An event is a byte each for its type, its CPU and delay, and its number of
 * fields; then two for each field, its number and its value.
 */
#include "fuzz.h"
#include "input/find.h"
#include "input/inspect.h"
#include "input/reader.h"
#include "report/fleet.h"

#define CPUS		3
#define BEGIN		1000
#define END		9000
#define MAX_FIELD	64
#define ARRAYS		3
#define ELEMENTS	4
#define QUOTED(name)	#name,
#define PICK(array, n)	((array)[(u64)(n) % G_N_ELEMENTS(array)])

struct fleet *__real_fleet_open(const struct options *options, unsigned int needs);
struct fleet *__wrap_fleet_open(const struct options *options, unsigned int needs);

struct reader {
	struct input input;
	const struct trace *trace;
	struct event event;
	struct event_class *class;
	u8 bytes[8 + 16 * MAX_FIELD];
	u64 arrays[1 + ARRAYS * (1 + ELEMENTS)];
	u64 now;
	unsigned int started;
	bool covered[CPUS];
};

static struct input events;
static u8 traits, lacks[2];
static struct fleet *fleet;

static struct trace *invent_trace(const char *host)
{
	struct trace *trace = trace_new(host, host);
	struct chunk *chunk = g_new0(struct chunk, 1);

	chunk->env = g_hash_table_new(g_str_hash, g_str_equal);
	g_hash_table_insert(chunk->env, "profile_hz", "1000");
	chunk->files = g_array_new(false, false, sizeof(struct chunk_file));
	chunk->streams = g_ptr_array_new();
	chunk->strays = g_ptr_array_new();
	g_ptr_array_add(trace->chunks, chunk);
	trace->machine = "x86_64";
	trace->abi = "x86_64";
	trace->begin = BEGIN;
	trace->end = END;
	trace->lttng = traits & 1;
	trace->exact_packets = !trace->lttng;
	trace->dialect = traits & 1 ? DIALECT_BRIDGE : DIALECT_LTT;
	trace->has_dump = traits & 2;
	trace->filter_tasks = traits & 4;
	trace->filter_syscalls = traits & 8;
	trace->consumer_pid = traits & 16 ? 3 : 0;
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		trace->has[type] = type != lacks[0] && type != lacks[1];
	return trace;
}

GPtrArray *traces_find(char *const *paths, GPtrArray *hosts)
{
	GPtrArray *traces = g_ptr_array_new();

	g_ptr_array_add(traces, invent_trace("a"));
	if (traits & 32)
		g_ptr_array_add(traces, invent_trace("\033b"));
	return traces;
}

void trace_inspect(struct trace *trace)
{
}

struct reader *reader_open(struct trace *trace, const struct window *window)
{
	struct reader *reader = g_new(struct reader, 1);

	*reader = (struct reader){ .input = events, .trace = trace, .now = BEGIN };
	return reader;
}

void reader_close(struct reader *reader)
{
	event_class_free(reader->class);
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
	if (traits & 64)
		event->tid = event_int_or(event, F_waker_tid, TID_UNKNOWN);
}

static const char *const strings[] = {
	"", "a", "/", "/a", "/a/b", "../b/./c", "socket:[3]", "anon_inode:x", "::1", "AF_INET",
	"queued", "\033[0m\n<\xff\"\\ and more than a name can hold", "..",
};

static GArray *labels_of(enum field field)
{
	static const char *const syscalls[] = {
		"read", "openat", "execve", "kill", "mmap2", "socketcall", "io_uring_enter",
		"\033sigreturn", "sendfile", "futex", "wait4", "epoll_wait", "write",
	};
	static GArray *known[2];
	const bool is_call = field == F_syscall_id;
	const int count = is_call ? G_N_ELEMENTS(syscalls) : G_N_ELEMENTS(strings);

	if (known[is_call])
		return known[is_call];
	known[is_call] = g_array_new(false, false, sizeof(struct label));
	for (int i = 0; i < count; i++)
		g_array_append_vals(known[is_call],
				    &(struct label){ i, i, is_call ? syscalls[i] : strings[i] }, 1);
	return known[is_call];
}

static bool is_text(const char *name)
{
	static const char *const patterns[] = {
		"*comm", "*name", "*path", "*address", "fs_type", "source", "target", "text", NULL
	};

	for (const char *const *pattern = patterns; *pattern; pattern++)
		if (g_pattern_match_simple(*pattern, name))
			return true;
	return false;
}

/* Every field has a fixed size, so that all lie in one segment. */
static void add_field(struct reader *reader, enum field field, u8 value)
{
	static const char *const names[] = { EVENT_FIELDS(QUOTED) };
	static const s64 rare[] = {
		-1, -2, -100, -4096, 0100, 01000, 0x200, 0x600, 0x8000, 0040755, 0100644, 0140777,
		G_MININT32, G_MAXINT32, G_MININT64, G_MAXINT64,
	};
	struct member member = { .name = names[field], .kind = MEMBER_CHARS, .size = MAX_FIELD };
	const s64 number = value < 128 ? value : PICK(rare, value);
	u8 *at = reader->bytes + 8 + reader->class->sizes[0];

	if (is_text(member.name) && value < 128) {
		g_strlcpy((char *)at, PICK(strings, value), MAX_FIELD);
	} else {
		member.kind = MEMBER_SIGNED;
		member.size = sizeof(number);
		member.labels = labels_of(field);
		memcpy(at, &number, sizeof(number));
	}
	event_class_add(reader->class, &member, member.name);
}

/* They follow all other fields. Each has a segment of its own, which starts with its length. */
static void add_stack(struct reader *reader)
{
	static const char *const names[ARRAYS] = { "kernel", "registers", "words" };
	struct event_class *class = reader->class;
	u64 *at = reader->arrays + 1;

	event_class_add(class, &(struct member){ .kind = MEMBER_STRING }, NULL);
	reader->bytes[8 + class->sizes[0]] = '\0';
	for (int i = 0; i < ARRAYS; i++) {
		struct member array = { names[i], MEMBER_ARRAY, sizeof(*at), .element =
					MEMBER_UNSIGNED };

		event_class_add(class, &(struct member){ NULL, MEMBER_UNSIGNED, sizeof(*at) },
				NULL);
		array.count = class_member(class, class->members->len - 1)->slot;
		reader->event.segments[array.count.segment] = (const u8 *)at;
		event_class_add(class, &array, names[i]);
		*at++ = take(&reader->input) % (ELEMENTS + 1);
		for (u64 slot = 0; slot < ELEMENTS; slot++)
			*at++ = take(&reader->input) | (i == ARRAYS - 1 ? slot << 48 : 0);
	}
}

static enum task_state any_state(enum field field, s64 value)
{
	return (u64)value % (TASK_DEAD_IF_EXITING + 1);
}

const struct event *reader_next(struct reader *reader)
{
	struct input *input = &reader->input;
	struct event *event = &reader->event;
	enum event_type type;
	u8 where, field;

	*event = (struct event){ EV_GAP_BEGIN, reader->started, BEGIN, TID_UNKNOWN, TID_UNKNOWN };
	if (reader->started < CPUS) {
		reader->started++;
		return event;
	}
	if (!input->size)
		return NULL;

	type = take(input) % NR_EVENT_TYPES;
	where = take(input);
	event->cpu = (where & 3) % CPUS;
	reader->now = MIN(reader->now + (where >> 2), END);
	event->time = reader->now;
	event_class_free(reader->class);
	reader->class = event_class_new(event_type_name(type) ?: "other", type, "x86_64",
					G_BYTE_ORDER == G_BIG_ENDIAN);
	reader->class->task_state = any_state;
	for (int count = take(input) % 16; count; count--) {
		field = take(input) % NR_FIELDS;
		add_field(reader, field, take(input));
	}
	if (type >= EV_stack_sample && type <= EV_stack_call)
		add_stack(reader);
	event->segments[0] = reader->bytes + 8;
	event_set_class(event, reader->class);
	keep_promises(reader, event);
	return event;
}

struct fleet *__wrap_fleet_open(const struct options *options, unsigned int needs)
{
	fleet = __real_fleet_open(options, needs);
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
		"info --json", "log -e%desc -P/a/ --slower=2ns", "export --format=sqlite -o out.db",
		"critical-path --host=a --pid=3", "log -ik --lines", "profile --json",
		"profile --off-cpu", "export --format=flamegraph -o-",
		"export --format=pprof --off-cpu -o out.pb",
		"export --format=perfetto-proto -o out.pb",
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
