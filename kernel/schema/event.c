// SPDX-License-Identifier: GPL-2.0
/* The catalog of events, and the ids of their records. */
#include <linux/seq_buf.h>
#include <linux/string.h>

#include "buffer/stream.h"
#include "event.h"

struct ltt_catalog ltt_catalog __ro_after_init;

static bool __init has_argv(const struct ltt_record *record)
{
	const struct ltt_field *field = record->fields;

	while (field->name && field->kind != LTT_FIELD_STRINGS)
		field++;
	return field->name;
}

/* The ids that fit the short header are few, so rare records leave them to the others. */
static int __init record_number(struct ltt_record *record)
{
	static u32 next_short __initdata = LTT_NR_FIXED_IDS;
	static u32 next_long __initdata = LTT_ID_EXTENDED + 1;
	const struct ltt_field *field;
	u32 *next;
	bool rare;

	record->nr_forms = 1;
	for (field = record->fields; field->name; field++)
		record->nr_forms *= ltt_field_forms(field->kind);
	if (record->fixed)
		return 0;
	rare = record->rare || record->nr_forms > LTT_SHORT_FORMS_MAX;
	next = rare ? &next_long : &next_short;
	record->id = *next;
	*next += record->nr_forms;
	return *next <= (rare ? U16_MAX : LTT_ID_EXTENDED) ? 0 : -ENOSPC;
}

/* Whether it fits at its largest into the smallest packet, or what is set aside for it. */
static bool __init record_fits(const struct ltt_event *event, const struct ltt_record *record)
{
	size_t size = sizeof(struct ltt_packet) + LTT_EVENT_OVERHEAD + record->largest();

	if (event->flags & LTT_EVENT_STATEDUMP)
		return size <= LTT_DUMP_ROOM;
	if (has_argv(record))
		return size <= LTT_ONE_PATH_ROOM;
	return size <= LTT_SUBBUF_SIZE_MIN;
}

int __init ltt_catalog_add(struct ltt_event *event)
{
	struct ltt_record *const *record;

	for (record = event->records; *record; record++) {
		if (WARN(!record_fits(event, *record), "ltt: %s is too large\n", event->name))
			return -E2BIG;
		if (WARN(record_number(*record), "ltt: no id left for %s\n", event->name))
			return -ENOSPC;
	}
	if (WARN_ON(ltt_catalog.count == LTT_EVENTS_MAX))
		return -ENOSPC;
	event->index = ltt_catalog.count++;
	ltt_catalog.events[event->index] = event;
	return 0;
}

void ltt_event_describe(const struct ltt_event *event, struct ltt_event_info *info)
{
	const struct ltt_field *field;
	struct seq_buf text;

	info->flags = event->flags & ~LTT_EVENT_PRIVATE;
	strscpy(info->name, event->name, sizeof(info->name));
	strscpy(info->description, event->description, sizeof(info->description));

	seq_buf_init(&text, info->fields, sizeof(info->fields));
	for (field = event->records[0]->fields; field->name; field++) {
		seq_buf_printf(&text, "%s%s:", text.len ? " " : "", field->name);
		if (field->kind == LTT_FIELD_STRINGS)
			seq_buf_puts(&text, "string[]");
		else if (field->kind == LTT_FIELD_NUMBERS)
			seq_buf_printf(&text, "u%u[]", field->bits);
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
