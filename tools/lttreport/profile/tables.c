// SPDX-License-Identifier: GPL-2.0
/* lttreport profile: functions by self and total time, and the heaviest stacks. */
#include "commands.h"
#include "output/text.h"
#include "profile.h"

#define ROWS		20
#define STACK_ROWS	5
#define FRAMES_SHOWN	8

struct function {
	const struct host *host;
	const char *name, *object, *source;
	u64 self, total;
	const struct stack *counted;	/* the last in @total, which recursion must not add twice */
	bool kernel;
};

static unsigned int function_hash(const void *key)
{
	const struct function *function = key;

	return g_direct_hash(function->name) + 31 * g_direct_hash(function->source) +
	       g_direct_hash(function->object);
}

static gboolean function_equal(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct function, self));
}

static int by_time(const void *a, const void *b)
{
	const struct function *x = *(struct function *const *)a, *y = *(struct function *const *)b;

	return compare(y->self, x->self) ?: compare(y->total, x->total) ?:
	       g_strcmp0(x->name, y->name) ?: g_strcmp0(x->object, y->object);
}

static struct function *function_of(GHashTable *known, GPtrArray *all, const struct host *host,
				    const struct site *site)
{
	const struct function key = {
		.host = host, .name = site->function, .object = g_intern_string(site->object),
		.source = host->options->given & OPT_SOURCE ? site_source(site) : NULL,
		.kernel = site->kernel,
	};
	struct function *function = g_hash_table_lookup(known, &key);

	if (!function) {
		function = g_memdup2(&key, sizeof(key));
		g_hash_table_add(known, function);
		g_ptr_array_add(all, function);
	}
	return function;
}

static GPtrArray *sum_functions(const struct profile *profile)
{
	g_autoptr(GHashTable) known = g_hash_table_new(function_hash, function_equal);
	g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
	GPtrArray *all = g_ptr_array_new_with_free_func(g_free);

	for (unsigned int i = 0; i < profile->stacks->len; i++) {
		const struct stack *stack = profile->stacks->pdata[i];

		for (size_t depth = 0; depth < stack->depth; depth++) {
			const struct site *site = stack->frames[depth];
			struct function *function = g_hash_table_lookup(by_site, site);

			/* The sites that only mark something are shared by all hosts. */
			if (!function || function->host != stack->host) {
				function = function_of(known, all, stack->host, site);
				g_hash_table_insert(by_site, (void *)site, function);
			}
			function->self += depth ? 0 : stack->time;
			function->total += function->counted == stack ? 0 : stack->time;
			function->counted = stack;
		}
	}
	g_ptr_array_sort(all, by_time);
	return all;
}

static void put_percent(struct output *out, const char *heading, u64 part, u64 whole)
{
	char share[16];

	snprintf(share, sizeof(share), "%.1f%%", 100.0 * part / whole);
	put_number(out, NULL, heading, share);
}

static void print_functions(struct output *out, const struct profile *profile)
{
	g_autoptr(GPtrArray) functions = sum_functions(profile);

	table_begin(out, "functions", "Functions");
	for (unsigned int i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		if (!table_row(out))
			continue;
		put_host(out, function->host);
		put_duration(out, "self_ns", "SELF", function->self);
		put_percent(out, "SHARE", function->self, profile->time);
		put_duration(out, "total_ns", "TOTAL", function->total);
		put_percent(out, "SHARE", function->total, profile->time);
		put_text(out, "object", NULL, function->object);
		put_text(out, NULL, "IN", function->object ? basename(function->object) : NULL);
		put_bool(out, "kernel", NULL, function->kernel);
		if (function->host->options->given & OPT_SOURCE)
			put_text(out, "source", "SOURCE", function->source);
		put_text(out, "function", "FUNCTION", function->name);
	}
	table_end(out);
}

static int by_weight(const void *a, const void *b)
{
	return compare(((const struct folded *)b)->time, ((const struct folded *)a)->time);
}

/* People get only the innermost of a run of nameless frames, or of the kernel's in a syscall. */
static void abridge(GString *text, const struct folded *folded)
{
	const struct stack *stack = folded->example;
	const bool in_program = !stack->frames[stack->depth - 1]->kernel;
	bool in_kernel = false;

	text_clear(text);
	for (size_t i = 0, shown = 0; i < stack->depth; i++) {
		if ((in_program && in_kernel && stack->frames[i]->kernel) ||
		    (i && !stack->frames[i]->function &&
		     folded->labels->pdata[stack->depth -
					   i] == folded->labels->pdata[stack->depth - i + 1]))
			continue;
		in_kernel = stack->frames[i]->kernel;
		text_add(text, shown ? " < " : "");
		if (shown++ == FRAMES_SHOWN) {
			text_add(text, "...");
			return;
		}
		text_add(text, folded->labels->pdata[stack->depth - i]);
	}
}

/* People get one row for the stacks that are the same once they are abridged. */
static void join_abridged(GArray *all)
{
	g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < all->len; i++) {
		struct folded *folded = &g_array_index(all, struct folded, i), *first;

		abridge(text, folded);
		first = g_hash_table_lookup(firsts, text_add(text, folded->labels->pdata[0])->str);
		if (first) {
			first->time += folded->time;
			folded->time = 0;
		} else {
			g_hash_table_insert(firsts, g_strdup(text->str), folded);
		}
	}
}

static void print_stacks(struct output *out, const struct profile *profile, bool json)
{
	const unsigned int limit = options_top(profile->fleet->options, json ? 0 : STACK_ROWS);
	g_autoptr(GArray) all = profile_fold(profile);
	g_autoptr(GString) text = g_string_new(NULL);

	if (!json)
		join_abridged(all);
	g_array_sort(all, by_weight);
	table_begin(out, "stacks", "Heaviest stacks, from the innermost function outwards");
	for (unsigned int i = 0; i < MIN(all->len, limit ?: G_MAXUINT); i++) {
		const struct folded *folded = &g_array_index(all, struct folded, i);

		if (!folded->time || !table_row(out))
			break;
		put_host(out, folded->example->host);
		put_duration(out, "time_ns", "TIME", folded->time);
		put_percent(out, "SHARE", folded->time, profile->time);
		put_text(out, "comm", "COMM", folded->example->comm);
		abridge(text, folded);
		put_text(out, NULL, "STACK", text->str);
		g_ptr_array_add(folded->labels, NULL);
		put_words(out, "frames", NULL, (char **)folded->labels->pdata + 1);
	}
	table_end(out);
}

static void print_folded(const struct profile *profile)
{
	g_autoptr(GString) line = g_string_new(NULL), name = g_string_new(NULL);
	g_autoptr(GArray) all = profile_fold(profile);

	for (unsigned int i = 0; i < all->len; i++) {
		const struct folded *folded = &g_array_index(all, struct folded, i);

		text_clear(line);
		for (unsigned int j = 0; j < folded->labels->len; j++) {
			text_escape(text_clear(name), folded->labels->pdata[j]);
			g_string_replace(name, ";", "\\x3b", 0);
			text_add(text_add(line, j ? ";" : ""), name->str);
		}
		printf("%s %llu\n", line->str, profile->off_cpu ?
		       (folded->time + NSEC_PER_USEC / 2) / NSEC_PER_USEC : folded->count);
	}
}

void profile_main(const struct options *options)
{
	const bool json = options->given & OPT_JSON, folded = options->given & OPT_FOLDED;
	const struct profile *profile;
	struct output *out;

	if (json && folded)
		die_usage("--json and --folded are two forms of output; choose one");
	profile = profile_read(options);
	if (json || folded)
		fleet_warn(profile->fleet, 0);
	if (folded) {
		print_folded(profile);
		return;
	}
	out = output_open(stdout, json ? OUTPUT_JSON : OUTPUT_TEXT, profile->fleet->extent.begin,
			  options_top(options, json ? 0 : ROWS));
	fleet_put_summary(profile->fleet, out);
	put_duration(out, "time_ns", profile->off_cpu ? "off the CPU" : "on the CPU",
		     profile->time);
	if (!profile->off_cpu)
		put_unsigned(out, "samples", "samples", profile->count);
	print_functions(out, profile);
	print_stacks(out, profile, json);
	output_close(out);
}
