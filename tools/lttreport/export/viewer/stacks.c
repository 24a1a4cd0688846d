// SPDX-License-Identifier: GPL-2.0
#include "profile/profile.h"
#include "stacks.h"

struct stacks {
	struct page *page;
	struct profile *on_cpu, *off_cpu;
	struct sheet *samples;
	GHashTable *numbers;	/* by stack, from 1 */
	GPtrArray *numbered;
};

static u32 number_of(struct stacks *stacks, const struct stack *stack)
{
	const u32 number = GPOINTER_TO_UINT(g_hash_table_lookup(stacks->numbers, stack));

	if (number)
		return number;
	g_ptr_array_add(stacks->numbered, (void *)stack);
	g_hash_table_insert(stacks->numbers, (void *)stack,
			    GUINT_TO_POINTER(stacks->numbered->len));
	return stacks->numbered->len;
}

static void take(void *data, const struct thread *thread, const struct stack *stack, u64 begin,
		 u64 time)
{
	struct stacks *stacks = data;
	struct sheet *sheet = stacks->samples;
	const u32 number = number_of(stacks, stack);

	if (stacks->page->merged)
		return;
	sheet_row(sheet);
	sheet_number(sheet, "stack", number - 1);
	sheet_number(sheet, "thread", page_thread_number(stacks->page, stack->host, thread));
	sheet_time(sheet, "begin", begin);
	sheet_number(sheet, "length", time);
}

static struct profile *start_profile(struct stacks *stacks, bool off_cpu)
{
	struct profile *profile = profile_new(stacks->page->fleet, off_cpu);

	profile->take = take;
	profile->data = stacks;
	return profile;
}

struct stacks *stacks_new(struct page *page)
{
	struct stacks *stacks = g_new(struct stacks, 1);

	*stacks = (struct stacks){
		.page = page,
		.samples = page_detail_sheet(page, "samples"),
		.numbers = g_hash_table_new(NULL, NULL),
		.numbered = g_ptr_array_new(),
	};
	stacks->on_cpu = start_profile(stacks, false);
	stacks->off_cpu = start_profile(stacks, true);
	return stacks;
}

void stacks_watch(struct stacks *stacks, struct host *host, struct resolver *resolver)
{
	if (profile_is_possible(stacks->on_cpu, host))
		profile_watch(stacks->on_cpu, host, resolver);
	if (profile_is_possible(stacks->off_cpu, host))
		profile_watch(stacks->off_cpu, host, resolver);
}

/* Many sites lie in one function, and are one frame. Returns its row, counted from 1. */
static u32 frame_of(struct sheet *frames, GHashTable *known, const struct site *site, bool lines)
{
	const char *label = profile_label(site, lines), *source = lines ? site_source(site) : NULL;
	char *key = g_strdup_printf("%p %p %p %d", label, g_intern_string(site->function),
				    g_intern_string(site->object), site->kernel);
	u32 row = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));

	if (!row) {
		sheet_row(frames);
		sheet_text(frames, "label", label);
		sheet_text(frames, "function", site->function);
		sheet_text(frames, "object", site->object);
		sheet_text(frames, "source", source);
		sheet_number(frames, "kernel", site->kernel);
		row = sheet_rows(frames);
	}
	g_hash_table_insert(known, key, GUINT_TO_POINTER(row));
	return row;
}

/* The sheet "chains" has the frames of one stack after another, each from the innermost. */
static void put_chains(const struct stacks *stacks)
{
	const bool lines = stacks->page->fleet->options->given & OPT_SOURCE;
	g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
	struct sheet *frames = pack_sheet(stacks->page->pack, "frames");
	struct sheet *chains = pack_sheet(stacks->page->pack, "chains");

	for (unsigned int i = 0; i < stacks->numbered->len; i++) {
		const struct stack *stack = stacks->numbered->pdata[i];

		for (size_t depth = 0; depth < stack->depth; depth++) {
			const struct site *site = stack->frames[depth];
			u32 row = GPOINTER_TO_UINT(g_hash_table_lookup(by_site, site));

			if (!row) {
				row = frame_of(frames, known, site, lines);
				g_hash_table_insert(by_site, (void *)site, GUINT_TO_POINTER(row));
			}
			sheet_row(chains);
			sheet_number(chains, "frame", row - 1);
		}
	}
}

void stacks_finish(struct stacks *stacks)
{
	struct sheet *sheet = pack_sheet(stacks->page->pack, "stacks");
	g_autoptr(GHashTable) waits = g_hash_table_new(NULL, NULL);

	profile_finish(stacks->on_cpu);
	profile_finish(stacks->off_cpu);
	for (unsigned int i = 0; i < stacks->off_cpu->stacks->len; i++)
		g_hash_table_add(waits, stacks->off_cpu->stacks->pdata[i]);
	for (unsigned int i = 0; i < stacks->numbered->len; i++) {
		const struct stack *stack = stacks->numbered->pdata[i];

		sheet_row(sheet);
		sheet_number(sheet, "host", host_number(stack->host));
		sheet_text(sheet, "comm", stack->comm);
		sheet_number(sheet, "off_cpu", g_hash_table_contains(waits, stack));
		sheet_number(sheet, "depth", stack->depth);
		sheet_number(sheet, "time", stack->time);
	}
	put_chains(stacks);
}
