// SPDX-License-Identifier: GPL-2.0
/* The kernel writes one field to a line, so this needs no parser. */
#include <stdlib.h>
#include <string.h>

#include "lib/swap.h"
#include "shapes.h"

#define EXTENDED_ID	255
#define COMPACT_SIZE	4
#define EXTENDED_SIZE	11
#define MAX_IDS		1024
#define MAX_STRINGS	7

/* Runs of fixed size, with a string or an array after each but the last. */
struct shape {
	uint16_t runs[MAX_STRINGS + 1];
	uint8_t counts[MAX_STRINGS];	/* the size of an array's length, which ends the run */
	uint8_t elements[MAX_STRINGS];	/* the size of an array's numbers; 0 for strings */
	uint8_t nr_strings;
	enum shape_kind kind;
};

struct shapes {
	struct shape by_id[MAX_IDS];
};

/* The text after @prefix, if @line starts with that; else NULL. */
static const char *after(const char *line, const char *prefix)
{
	return strncmp(line, prefix, strlen(prefix)) ? NULL : line + strlen(prefix);
}

static bool is_array(const char *field)
{
	return field[strcspn(field, "[\n")] == '[';
}

/* @last is the size of the field before. Returns that of this one, or 0 if it has none. */
static unsigned long add_field(struct shape *shape, const char *field, unsigned long last)
{
	const char *bits = after(after(field, "enum : ") ?: field, "integer { size = ");
	unsigned long size = 0;

	if (bits && is_array(field) && shape->nr_strings < MAX_STRINGS) {
		shape->counts[shape->nr_strings] = last;
		shape->elements[shape->nr_strings++] = strtoul(bits, NULL, 10) / 8;
	} else if (bits) {
		size = strtoul(bits, NULL, 10) / 8;
	} else if (after(field, "utf8 ") && is_array(field)) {
		size = strtoul(strchr(field, '[') + 1, NULL, 10);
	} else if (after(field, "string ") && shape->nr_strings < MAX_STRINGS) {
		if (is_array(field) && last <= sizeof(u64))
			shape->counts[shape->nr_strings] = last;
		shape->nr_strings++;
	}
	shape->runs[shape->nr_strings] += size;
	return size;
}

static enum shape_kind kind_of(const char *name)
{
	if (after(name, "\"kernel_arch_syscall_entry\""))
		return SHAPE_SYSCALL_ENTRY;
	return after(name, "\"kernel_arch_syscall_exit\"") ? SHAPE_SYSCALL_EXIT : SHAPE_OTHER;
}

struct shapes *shapes_read(const char *metadata)
{
	struct shapes *shapes = calloc(1, sizeof(*shapes));
	struct shape context = { }, *shape = NULL;
	enum shape_kind kind = SHAPE_OTHER;
	unsigned long size = 0, id;

	for (const char *line = metadata; shapes && line; line = strchr(line + 1, '\n')) {
		if (after(line, "\n\tevent.context")) {
			shape = &context;
		} else if (after(line, "\n\tname = ")) {
			kind = kind_of(after(line, "\n\tname = "));
		} else if (after(line, "\n\tid = ")) {
			id = strtoul(after(line, "\n\tid = "), NULL, 10);
			shape = id < MAX_IDS ? &shapes->by_id[id] : NULL;
			if (shape) {
				*shape = context;
				shape->kind = kind;
			}
		} else if (shape && after(line, "\n\t\t")) {
			size = add_field(shape, after(line, "\n\t\t"), size) ?: size;
		}
	}
	return shapes;
}

enum shape_kind shapes_kind(const struct shapes *shapes, const uint8_t *event)
{
	return shapes->by_id[*event].kind;
}

size_t shapes_length(const void *data, const uint8_t *event, size_t left)
{
	const bool extended = *event == EXTENDED_ID;
	size_t size = extended ? EXTENDED_SIZE : COMPACT_SIZE;
	const struct shapes *shapes = data;
	const struct shape *shape;
	u64 id = *event;

	if (extended)
		id = size <= left ? load_integer(event + 1, sizeof(uint16_t), false) : MAX_IDS;
	if (id >= MAX_IDS)
		return 0;
	shape = &shapes->by_id[id];
	size += shape->runs[0];
	for (unsigned int i = 0; i < shape->nr_strings && size <= left; i++) {
		const size_t width = shape->counts[i];
		u64 count = width ? load_integer(event + size - width, width, false) : 1;

		size += count * shape->elements[i];
		for (; !shape->elements[i] && count && size < left; count--)
			size += strnlen((const char *)event + size, left - size) + 1;
		size += shape->runs[i + 1];
	}
	return size;
}
