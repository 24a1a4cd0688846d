// SPDX-License-Identifier: GPL-2.0
#include "spaces.h"

#define NEVER	G_MAXUINT64

struct mapping {
	u64 start, end, offset;
	struct object *object;	/* NULL only while foreseeing, for one that the trace makes */
};

struct space {
	u32 image;		/* 0 until it is known */
	u32 code_kib;
	u64 sure_since;		/* model->covered_time when it was last known to be right */
	u64 exec_time;
	GArray *mappings;	/* in order, and none overlaps another */
};

struct spaces {
	const struct model *model;
	struct objects *objects;
	GHashTable *by_pid;

	/* While foreseeing. */
	GHashTable *newcomers;	/* the pids that a fork or an exec gave new mappings */
	unsigned int uncovered;
	u64 covered_time;
};

static void space_free(void *space)
{
	g_array_unref(((struct space *)space)->mappings);
	g_free(space);
}

struct spaces *spaces_new(const struct model *model, struct objects *objects)
{
	struct spaces *spaces = g_new0(struct spaces, 1);

	spaces->model = model;
	spaces->objects = objects;
	spaces->by_pid = g_hash_table_new_full(NULL, NULL, NULL, space_free);
	spaces->newcomers = g_hash_table_new(NULL, NULL);
	return spaces;
}

static struct space *space_of(const struct spaces *spaces, int pid)
{
	return g_hash_table_lookup(spaces->by_pid, GINT_TO_POINTER(pid));
}

/* In place of any that @pid had. */
static struct space *space_new(struct spaces *spaces, int pid, const struct space *parent)
{
	struct space *space = g_new0(struct space, 1);

	if (parent)
		*space = *parent;
	space->mappings = parent ? g_array_copy(parent->mappings) :
				   g_array_new(false, false, sizeof(struct mapping));
	g_hash_table_insert(spaces->by_pid, GINT_TO_POINTER(pid), space);
	return space;
}

static struct mapping *mapping_at(const struct space *space, unsigned int index)
{
	return &g_array_index(space->mappings, struct mapping, index);
}

/* The index of the first mapping that ends after @address. */
static unsigned int first_after(const struct space *space, u64 address)
{
	unsigned int low = 0, high = space->mappings->len;

	while (low < high) {
		const unsigned int middle = low + (high - low) / 2;

		if (mapping_at(space, middle)->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool overlaps(const struct space *space, unsigned int index, const struct mapping *range)
{
	return index < space->mappings->len && mapping_at(space, index)->start < range->end;
}

/* Returns the index at which @range now belongs. */
static unsigned int clear_range(struct space *space, const struct mapping *range)
{
	unsigned int index = first_after(space, range->start);

	while (overlaps(space, index, range)) {
		struct mapping old = *mapping_at(space, index), head = old;

		g_array_remove_index(space->mappings, index);
		head.end = range->start;
		if (head.start < head.end)
			g_array_insert_vals(space->mappings, index++, &head, 1);
		old.offset += range->end - old.start;
		old.start = range->end;
		if (old.start < old.end)
			g_array_insert_val(space->mappings, index, old);
	}
	return index;
}

/* False if it is empty, or wraps around. */
static bool read_range(struct mapping *range, const struct event *event)
{
	*range = (struct mapping){ .start = event_int(event, F_address) };
	range->offset = event_int(event, F_offset);
	range->end = range->start + event_int(event, F_length);
	return range->start < range->end;
}

static void add_mapping(struct space *space, const struct mapping *mapping)
{
	g_array_insert_vals(space->mappings, clear_range(space, mapping), mapping, 1);
}

/* What the dump shows of an older process has been so from the start, unless the trace made it. */
static void foresee_code(struct spaces *spaces, const struct event *event)
{
	const int pid = event_int(event, F_pid);
	struct mapping mapping;
	struct space *space;

	if (g_hash_table_contains(spaces->newcomers, GINT_TO_POINTER(pid)) ||
	    !read_range(&mapping, event))
		return;
	space = space_of(spaces, pid) ?: space_new(spaces, pid, NULL);
	if (event->type == EV_statedump_code) {
		space->image = event_int(event, F_image);
		space->code_kib = event_int(event, F_code_kib);
		space->sure_since = spaces->uncovered ? NEVER : spaces->covered_time;
		if (overlaps(space, first_after(space, mapping.start), &mapping))
			return;
		mapping.object = objects_get(spaces->objects, event);
	}
	add_mapping(space, &mapping);
}

static void foresee_newcomer(struct spaces *spaces, int pid)
{
	g_hash_table_add(spaces->newcomers, GINT_TO_POINTER(pid));
	g_hash_table_remove(spaces->by_pid, GINT_TO_POINTER(pid));
}

void spaces_foresee(struct spaces *spaces, const struct event *event)
{
	switch (event->type) {
	case EV_GAP_BEGIN:
		spaces->uncovered++;
		break;
	case EV_GAP_END:
		if (!--spaces->uncovered)
			spaces->covered_time = event->time;
		break;
	case EV_sched_process_fork:
		foresee_newcomer(spaces, event_int(event, F_child_tid));
		break;
	case EV_sched_process_exec:
		foresee_newcomer(spaces, event_int(event, F_tid));
		break;
	case EV_code_mmap:
	case EV_statedump_code:
		foresee_code(spaces, event);
		break;
	default:
		break;
	}
}

static bool is_sure(const struct spaces *spaces, const struct space *space)
{
	return space && space->image && !spaces->model->uncovered &&
	       space->sure_since == spaces->model->covered_time;
}

static void confirm(const struct spaces *spaces, struct space *space, const struct event *event)
{
	space->image = event_int(event, F_image);
	space->code_kib = event_int(event, F_code_kib);
	space->sure_since = spaces->model->covered_time;
}

static bool still_holds(const struct spaces *spaces, const struct space *space,
			const struct event *event, u32 added_kib)
{
	return space && space->image == (u32)event_int(event, F_image) &&
	       (is_sure(spaces, space) ||
		space->code_kib + added_kib == (u32)event_int(event, F_code_kib));
}

static void code_event(struct spaces *spaces, const struct event *event)
{
	const int pid = event_int(event, F_pid);
	struct space *space = space_of(spaces, pid);
	struct mapping mapping;

	if (!read_range(&mapping, event))
		return;
	if (!still_holds(spaces, space, event,
			 event->type == EV_code_mmap ? (mapping.end - mapping.start) >> 10 : 0)) {
		const u64 exec_time = space ? space->exec_time : 0;

		/* The dump may have looked just before an exec. */
		if (event_is_dump(event) && exec_time > spaces->model->dump_began)
			return;
		space = space_new(spaces, pid, NULL);
		space->exec_time = exec_time;
	}
	confirm(spaces, space, event);
	mapping.object = objects_get(spaces->objects, event);
	add_mapping(space, &mapping);
}

void spaces_event(struct spaces *spaces, const struct thread *thread, const struct event *event)
{
	struct mapping range;
	struct space *space;

	switch (event->type) {
	case EV_sched_process_fork:
		if (event_int(event, F_child_tid) == event_int(event, F_child_pid))
			space_new(spaces, event_int(event, F_child_pid),
				  space_of(spaces, event_int(event, F_parent_pid)));
		break;
	case EV_sched_process_exec:
		space_new(spaces, event_int(event, F_tid), NULL)->exec_time = event->time;
		break;
	case EV_mm_mmap:
		space = thread ? space_of(spaces, thread_pid(thread)) : NULL;
		if (space && !event_int(event, F_ret) && read_range(&range, event))
			clear_range(space, &range);
		break;
	case EV_code_exec:
	case EV_code_mmap:
	case EV_statedump_code:
		code_event(spaces, event);
		break;
	case EV_sched_switch:
		if (thread && thread->exiting && thread->process->threads->len == 1 &&
		    event_task_state(event, F_prev_state) == TASK_DEAD && spaces->model->sees_all &&
		    thread_find(spaces->model, thread->tid) == thread)
			g_hash_table_remove(spaces->by_pid, GINT_TO_POINTER(thread_pid(thread)));
		break;
	default:
		break;
	}
}

const struct space *spaces_find(const struct spaces *spaces, int pid)
{
	const struct space *space = space_of(spaces, pid);

	return is_sure(spaces, space) ? space : NULL;
}

const struct space *spaces_of_stack(struct spaces *spaces, const struct event *event)
{
	struct space *space = space_of(spaces, event_int(event, F_pid));

	if (!still_holds(spaces, space, event, 0) || !space->image)
		return NULL;
	confirm(spaces, space, event);
	return space;
}

const struct site *space_locate(const struct spaces *spaces, const struct space *space, u64 address)
{
	const unsigned int index = first_after(space, address);
	const struct mapping *mapping;

	if (index == space->mappings->len)
		return NULL;
	mapping = mapping_at(space, index);
	if (mapping->start > address || !mapping->object)
		return NULL;
	return objects_locate(spaces->objects, mapping->object,
			      address - mapping->start + mapping->offset);
}
