/* SPDX-License-Identifier: GPL-2.0 */
/* The catalog: every event that can be recorded, and the layout of its records. */
#ifndef _LTT_EVENT_H
#define _LTT_EVENT_H

#include <linux/types.h>
#include <uapi/linux/ltt.h>

struct tracepoint;

/* A list of labels ends with one that has no name. */
struct ltt_label {
	int value;
	const char *name;
};

enum ltt_field_kind {
	LTT_FIELD_NUMBER,
	LTT_FIELD_STRING,
	LTT_FIELD_COMM,
	LTT_FIELD_STRINGS,	/* as many as the field before it says */
	LTT_FIELD_NUMBERS,	/* likewise */
};

struct ltt_field {
	const char *name;
	const struct ltt_label *labels;
	enum ltt_field_kind kind;
	u8 bits;
	u8 base;
	bool is_signed;
};

/*
 * babeltrace2 2.0.4 shows an empty string as whatever that field last held in
 * an event of the same class. So a record has several forms: classes that are
 * alike but for their ids, in each of which a string is always or never empty.
 * An array's form tells where its first empty string is, if it has one.
 */
#define LTT_ARRAY_FORMS	17
/* A record with more than this is a rare one. */
#define LTT_SHORT_FORMS_MAX	4

static __always_inline unsigned int ltt_field_forms(enum ltt_field_kind kind)
{
	if (kind == LTT_FIELD_NUMBER || kind == LTT_FIELD_NUMBERS)
		return 1;
	return kind == LTT_FIELD_STRINGS ? LTT_ARRAY_FORMS : 2;
}

/* One layout of an event. */
struct ltt_record {
	const struct ltt_field *fields;		/* end with one that has no name */
	u32 id;					/* of its first form */
	u32 nr_forms;
	size_t (*largest)(void);		/* its size at most, less an argv's strings */
	bool rare;				/* its ids need the extended header */
	bool fixed;				/* its id is set in advance */
};

/* Beside the flags of the uapi. */
#define LTT_EVENT_SWITCH	BIT(31)	/* it tells readers which thread is running */
#define LTT_EVENT_ENTRY		BIT(30)	/* its probe judges each syscall for the filter */
#define LTT_EVENT_GATED		BIT(29)	/* a thread whose call was turned away has none */
#define LTT_EVENT_PRIVATE	(LTT_EVENT_SWITCH | LTT_EVENT_ENTRY | LTT_EVENT_GATED)

/*
 * A session takes the probes that are compiled for its settings, so that it pays
 * only for those. Each variant still works if the clock source changes.
 */
enum ltt_variant {
	LTT_FOR_PLAIN,		/* no filter, no context, and the CPU's own counter as clock */
	LTT_FOR_FILTER,		/* the same with a filter */
	LTT_FOR_CONTEXT,	/* or with a context */
	LTT_FOR_FLEXIBLE,	/* any filter and context, and a hypervisor's clock too */
	LTT_FOR_ANY_CLOCK,	/* any filter, context and clock */
	LTT_NR_VARIANTS
};

/*
 * One probe that writes several events of one tracepoint, which costs less than
 * a probe for each. A session takes it if it starts with all of them.
 * The probe then writes those whose bits are not in its stream's "omitted".
 */
struct ltt_bundle {
	void *probes[LTT_NR_VARIANTS];
	u32 members;
};

struct ltt_event {
	const char *name;
	const char *description;
	struct ltt_record *const *records;	/* the most general first; NULL last */
	u32 flags;

	/*
	 * What makes the event: a probe on a tracepoint, which the source supplies.
	 * Events that the tracer writes of its own accord have none.
	 */
	const char *tracepoint_name;
	void *probe;				/* for any variant that has none below */
	void *variants[LTT_NR_VARIANTS];
	u32 member;				/* optional: its bit in a bundle */

	const struct ltt_bundle *bundle;
	struct tracepoint *tracepoint;
	unsigned int index;
};

struct ltt_catalog {
	struct ltt_event *events[LTT_EVENTS_MAX];
	unsigned int count;
};

extern struct ltt_catalog ltt_catalog;

int ltt_catalog_add(struct ltt_event *event);
void ltt_event_describe(const struct ltt_event *event, struct ltt_event_info *info);

#endif /* _LTT_EVENT_H */
