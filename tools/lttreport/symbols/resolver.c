// SPDX-License-Identifier: GPL-2.0
#include "input/reader.h"
#include "jit.h"
#include "report/missing.h"
#include "resolver.h"
#include "spaces.h"

#define WORD		8
/* The bits above these say where on the stack a word lay. */
#define VALUE_BITS	48
#define NR_SLOTS	(1 << (64 - VALUE_BITS))
#define NUMBERS_MAX	1024
#define FRAMES_MAX	512

const struct site site_cut = { .function = "[cut]" };
static const struct site site_nowhere = { .rule.kind = RULE_NONE };
static const struct site site_in_kernel = { .object = "[kernel]", .kernel = true };

struct resolver {
	struct host *host;
	struct spaces *spaces;
	struct jits *jits;
	GHashTable *kernel;	/* sites by address */
	u64 words[NR_SLOTS];	/* of the stack that is being unwound; 0 if not recorded */
	bool noted_space, noted_pointers;
};

/* A register is 0 if it is not known. */
struct cursor {
	u64 ip, sp, fp, link;
	u64 base;		/* the address of slot 0 */
	bool in_call;		/* the first @ip follows a syscall instruction */
};

/* The name is "function+0x12/0x80", and then " [module]" if it is in one. */
static void learn_symbol(struct resolver *resolver, const struct event *event)
{
	const u64 address = event_int(event, F_address);
	const char *text = event_string(event, F_name), *plus = strchr(text, '+');
	struct site site = { .kernel = true };
	g_autofree char *name = NULL;
	const struct site *known;

	if (!plus)
		return;
	name = g_strndup(text, plus - text);
	site.function = g_intern_string(name);
	site.object = g_intern_string(strchr(plus, '[') ?: site_in_kernel.object);
	site.offset = g_ascii_strtoull(plus + 1, NULL, 16);
	known = g_hash_table_lookup(resolver->kernel, &address);
	if (!known || known->function != site.function || known->object != site.object)
		g_hash_table_insert(resolver->kernel, g_memdup2(&address, sizeof(address)),
				    g_memdup2(&site, sizeof(site)));
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct resolver *resolver = data;

	if (event->type == EV_stack_symbol || event->type == EV_statedump_symbol)
		learn_symbol(resolver, event);
	else
		spaces_event(resolver->spaces, thread, event);
}

/* The dump explains events that came before it: a few, or all of a flight recording. */
static void read_ahead(struct resolver *resolver)
{
	struct reader *reader = reader_open(resolver->host->trace, NULL);
	const struct event *event;

	while ((event = reader_next(reader)) && event->type != EV_statedump_end) {
		if (event->type == EV_statedump_symbol)
			learn_symbol(resolver, event);
		spaces_foresee(resolver->spaces, event);
	}
	reader_close(reader);
}

struct resolver *resolver_new(struct host *host)
{
	static const struct observer observer = { .event = on_event };
	struct resolver *resolver = g_new0(struct resolver, 1);

	host_want(host, "some functions of programs have no name", EV_code_exec, EV_code_mmap,
		  EV_statedump_code, EV_OTHER);
	resolver->host = host;
	resolver->spaces = spaces_new(host->model, objects_new(host));
	resolver->jits = jits_new(host);
	resolver->kernel = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
	if (host->trace->has_dump)
		read_ahead(resolver);
	model_watch(host->model, &observer, resolver);
	return resolver;
}

static const struct site *locate(struct resolver *resolver, const struct space *space, int pid,
				 u64 address)
{
	return space_locate(resolver->spaces, space, address) ?:
	       jits_locate(resolver->jits, pid, address);
}

const struct site *resolver_locate(struct resolver *resolver, const struct thread *thread, u64 ip)
{
	const struct space *space = spaces_find(resolver->spaces, thread_pid(thread));

	/* Without these, nothing would show that the process has become another program. */
	if (!space || !resolver->host->trace->has[EV_sched_process_exec] ||
	    !resolver->host->trace->has[EV_sched_process_fork])
		return NULL;
	return locate(resolver, space, thread_pid(thread), ip - 1);
}

static u64 word_at(const struct resolver *resolver, const struct cursor *cursor, u64 address)
{
	const u64 offset = address - cursor->base;

	return offset % WORD || offset / WORD >= NR_SLOTS ? 0 : resolver->words[offset / WORD];
}

static bool step_by_table(const struct resolver *resolver, struct cursor *cursor,
			  const struct frame_rule *rule)
{
	const u64 from = rule->from_fp ? cursor->fp : cursor->sp, sp = from + rule->frame_size;

	if (!from || sp < cursor->sp)
		return false;
	cursor->ip = rule->return_saved ? word_at(resolver, cursor, sp + rule->return_offset) :
					  cursor->link;
	if (rule->fp != FP_SAME)
		cursor->fp = rule->fp == FP_SAVED ?
			word_at(resolver, cursor, sp + rule->fp_offset) : 0;
	cursor->sp = sp;
	return cursor->ip;
}

/* On arm64 a frame record need not be the top of its frame, so the stack pointer is lost. */
static bool step_by_pointer(const struct resolver *resolver, struct cursor *cursor)
{
	const u64 record = cursor->fp;

	if (!record || record < cursor->sp)
		return false;
	cursor->ip = word_at(resolver, cursor, record + WORD);
	cursor->fp = word_at(resolver, cursor, record);
	cursor->fp = cursor->fp > record ? cursor->fp : 0;
	cursor->sp = strcmp(resolver->host->trace->machine, "x86_64") ? 0 : record + 2 * WORD;
	return cursor->ip;
}

/* Returns whether it has reached the outermost frame. */
static bool walk(struct resolver *resolver, const struct space *space, int pid,
		 struct cursor *cursor, GPtrArray *frames)
{
	const struct site *site =
		locate(resolver, space, pid, cursor->ip - cursor->in_call) ?: &site_nowhere;

	for (int depth = 0; depth < FRAMES_MAX; depth++, cursor->link = 0) {
		const struct frame_rule *rule = &site->rule;
		const bool by_table = rule->kind == RULE_STEP && (cursor->sp || rule->from_fp);

		g_ptr_array_add(frames, (void *)site);
		if (rule->kind == RULE_OUTERMOST || rule->kind == RULE_OBSCURE)
			return rule->kind == RULE_OUTERMOST;
		if (by_table ? !step_by_table(resolver, cursor, rule) :
			       !step_by_pointer(resolver, cursor))
			return false;
		/* A return address may lie just past the end of its function. */
		site = locate(resolver, space, pid, cursor->ip - 1);
		if (!site && !by_table)
			return false;
		site = site ?: &site_nowhere;
		if (!by_table && !resolver->noted_pointers) {
			resolver->noted_pointers = true;
			host_note(resolver->host, "some stacks pass through the vDSO, a JIT's code or other code without unwind tables; its direct caller may be missing from them");
		}
	}
	return false;
}

static bool is_in_call(const struct resolver *resolver, const struct event *event)
{
	const struct thread *thread = thread_find(resolver->host->model, event_int(event, F_tid));

	return event->type == EV_stack_call ||
	       (thread && thread->call.active && !thread->call.cut &&
		event_int(event, F_kernel_length));
}

static void add_user_frames(struct resolver *resolver, const struct event *event, GPtrArray *frames)
{
	u64 registers[4] = { 0 }, words[NUMBERS_MAX];
	const struct space *space;
	struct cursor cursor;
	unsigned int count;

	if (!event_numbers(event, F_registers, registers, G_N_ELEMENTS(registers)))
		return;
	space = spaces_of_stack(resolver->spaces, event);
	if (!space) {
		if (!resolver->noted_space)
			host_note(resolver->host, "some stacks have no names, as their processes' mappings are not in the trace");
		resolver->noted_space = true;
		g_ptr_array_add(frames, (void *)&site_nowhere);
		g_ptr_array_add(frames, (void *)&site_cut);
		return;
	}
	count = event_numbers(event, F_words, words, NUMBERS_MAX);
	for (unsigned int i = 0; i < count; i++)
		resolver->words[words[i] >> VALUE_BITS] = words[i] % (1ULL << VALUE_BITS);
	cursor = (struct cursor){ registers[0], registers[1], registers[2], registers[3],
				  registers[1], is_in_call(resolver, event) };
	if (!walk(resolver, space, event_int(event, F_pid), &cursor, frames))
		g_ptr_array_add(frames, (void *)&site_cut);
	for (unsigned int i = 0; i < count; i++)
		resolver->words[words[i] >> VALUE_BITS] = 0;
}

static bool is_named(const void *site, const char *part)
{
	const char *function = ((const struct site *)site)->function;

	return function && strstr(function, part);
}

/* Every switch is recorded by the tracer, within the scheduler. What matters is who called that. */
static void drop_scheduler(GPtrArray *frames)
{
	unsigned int first = 0;

	while (first < frames->len && !is_named(frames->pdata[first], "__schedule"))
		first++;
	if (first == frames->len)
		return;
	while (first + 1 < frames->len && is_named(frames->pdata[first], "schedule"))
		first++;
	g_ptr_array_remove_range(frames, 0, first);
}

void resolver_unwind(struct resolver *resolver, const struct event *event, GPtrArray *frames)
{
	u64 addresses[NUMBERS_MAX];
	const unsigned int count = event_numbers(event, F_kernel, addresses, NUMBERS_MAX);

	g_ptr_array_set_size(frames, 0);
	for (unsigned int i = 0; i < count; i++)
		g_ptr_array_add(frames, g_hash_table_lookup(resolver->kernel, &addresses[i]) ?:
					(void *)&site_in_kernel);
	if (event->type == EV_stack_switch)
		drop_scheduler(frames);
	if (event_int(event, F_kernel_cut))
		g_ptr_array_add(frames, (void *)&site_cut);
	add_user_frames(resolver, event, frames);
}
