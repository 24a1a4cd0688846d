// SPDX-License-Identifier: GPL-2.0
/* The catalog of events, and their tracepoints. */
#include <linux/seq_buf.h>
#include <linux/string.h>

#include "event.h"
#include "stream.h"

struct ltt_catalog ltt_catalog __ro_after_init;

struct search {
	const char *name;
	struct tracepoint *found;
};

static void tracepoint_compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* By name, since few tracepoints are exported. */
static struct tracepoint *tracepoint_find(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(tracepoint_compare, &search);
	return search.found;
}

static int __init record_number(struct ltt_record *record)
{
	static unsigned int next_id __initdata;
	const struct ltt_field *field;

	record->id = next_id;
	record->nr_forms = 1;
	for (field = record->fields; field->name; field++)
		record->nr_forms *= ltt_field_forms(field->kind);
	next_id += record->nr_forms;
	return next_id <= LTT_ID_EXTENDED ? 0 : -ENOSPC;
}

/* @events ends with NULL. */
int __init ltt_catalog_add(struct ltt_event *const *events)
{
	struct ltt_record *const *record;
	struct ltt_event *event;

	while ((event = *events++)) {
		if (event->tracepoint_name) {
			event->tracepoint = tracepoint_find(event->tracepoint_name);
			if (WARN(!event->tracepoint, "ltt: no tracepoint for %s\n", event->name))
				return -ENOENT;
		}
		for (record = event->records; *record; record++)
			if (WARN(record_number(*record), "ltt: no id left for %s\n", event->name))
				return -ENOSPC;
		event->index = ltt_catalog.count++;
		ltt_catalog.events[event->index] = event;
	}
	return 0;
}

void ltt_event_describe(const struct ltt_event *event, struct ltt_event_info *info)
{
	const struct ltt_field *field;
	struct seq_buf text;

	info->flags = event->flags & ~LTT_EVENT_SWITCH;
	strscpy(info->name, event->name, sizeof(info->name));
	strscpy(info->description, event->description, sizeof(info->description));

	seq_buf_init(&text, info->fields, sizeof(info->fields));
	for (field = event->records[0]->fields; field->name; field++) {
		seq_buf_printf(&text, "%s%s:", text.len ? " " : "", field->name);
		if (field->kind == LTT_FIELD_STRINGS)
			seq_buf_puts(&text, "string[]");
		else if (field->kind != LTT_FIELD_NUMBER)
			seq_buf_puts(&text, "string");
		else if (field->labels)
			seq_buf_puts(&text, "enum");
		else
			seq_buf_printf(&text, "%c%u", field->is_signed ? 's' : 'u',
				       field->bits);
	}
	WARN_ON_ONCE(seq_buf_has_overflowed(&text));
}

static void hook_detach(const struct ltt_hook *hook, void *data)
{
	tracepoint_probe_unregister(tracepoint_find(hook->tracepoint_name),
				    hook->probe, data);
}

/* Hooks run before the probes that record, which may depend on their work. */
int ltt_hooks_attach(const struct ltt_hook *hooks, void *data)
{
	const struct ltt_hook *hook;
	int err;

	for (hook = hooks; hook->probe; hook++) {
		err = tracepoint_probe_register_prio(tracepoint_find(hook->tracepoint_name),
						     hook->probe, data,
						     TRACEPOINT_DEFAULT_PRIO + 1);
		if (err)
			goto err_detach;
	}
	return 0;

err_detach:
	while (hook-- > hooks)
		hook_detach(hook, data);
	tracepoint_synchronize_unregister();
	return err;
}

void ltt_hooks_detach(const struct ltt_hook *hooks, void *data)
{
	for (; hooks->probe; hooks++)
		hook_detach(hooks, data);
}
