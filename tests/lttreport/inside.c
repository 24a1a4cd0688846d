// SPDX-License-Identifier: GPL-2.0
/*
 * lttreport's own objects are linked with this, so that tests can look inside.
 *
 *   inside events DIR     every event and field that the reader gives, as lines of JSON
 *   inside crc32c SIZE... both ways' checksums of so many bytes of stdin, after its first
 *   inside COMMAND ...    lttreport, but it reads every event whatever the window
 *   inside indexed ...    lttreport, but it makes an index of any trace, however small
 */
#include "input/find.h"
#include "input/inspect.h"
#include "inside.h"
#include "lib/crc32c.h"

static bool indexed;

struct reader *__wrap_reader_open(struct trace *trace, const struct window *window)
{
	return __real_reader_open(trace, indexed ? window : NULL);
}

u64 __wrap_trace_index_limit(const struct trace *trace)
{
	return indexed ? G_MAXUINT64 : 0;
}

static void print_hex(const char *text)
{
	putchar('"');
	while (*text)
		printf("%02x", (u8)*text++);
	putchar('"');
}

static void print_numbers(const struct event *event, const struct member *member, const u8 *at)
{
	putchar('[');
	for (s64 left = event_number(event, &member->count, 0); left--; at += member->size) {
		u64 number = 0;

		memcpy(&number, at, member->size);
		printf("%llu%s", number, left ? ", " : "");
	}
	putchar(']');
}

static void print_member(const struct event *event, const struct member *member)
{
	const char *text = (const char *)event->segments[member->slot.segment] + member->slot.end;

	printf(", \"%s\", ", member->name);
	if (member->kind == MEMBER_SIGNED && member->base == 16) {
		/* babeltrace2 prints just the field's own bits. */
		printf("%llu", event_number(event, &member->slot, 0) & ~0ULL >> member->slot.spare);
	} else if (member->kind == MEMBER_SIGNED) {
		printf("%lld", event_number(event, &member->slot, 0));
	} else if (member->kind == MEMBER_UNSIGNED) {
		printf("%llu", (u64)event_number(event, &member->slot, 0));
	} else if (member->kind == MEMBER_ARRAY && member->element == MEMBER_UNSIGNED) {
		print_numbers(event, member, (const u8 *)text);
	} else if (member->kind == MEMBER_ARRAY) {
		putchar('[');
		for (s64 left = event_number(event, &member->count, 0); left--;) {
			print_hex(text);
			text += strlen(text) + 1;
			fputs(left ? ", " : "", stdout);
		}
		putchar(']');
	} else {
		print_hex(event_text(event, &member->slot));
	}
}

static void print_events(char **directories)
{
	struct trace *trace = traces_find(directories, g_ptr_array_new())->pdata[0];
	const struct syscall *syscall;
	const struct event *event;
	struct reader *reader;

	trace_inspect(trace);
	/* Or the times of a dump that lies outside them would be moved. */
	trace->begin = 0;
	trace->end = MAX_TIME;
	reader = reader_open(trace, NULL);
	while ((event = reader_next(reader))) {
		if (!event->class)
			continue;
		syscall = event_label(event, F_syscall_id) ? event_syscall(event) : NULL;
		printf("[%llu, \"%s\", \"%s\"", event->time, event->name, syscall ? syscall->name : "");
		for (unsigned int i = 0; i < event->class->members->len; i++)
			print_member(event, class_member(event->class, i));
		puts("]");
	}
}

static void print_checksums(char **sizes)
{
	static char data[1 << 20];

	if (!fread(data, 1, sizeof(data), stdin))
		return;
	for (; *sizes; sizes++)
		printf("%u %u\n", crc32c(data + 1, atoi(*sizes)),
		       crc32c_by_table(data + 1, atoi(*sizes)));
}

int __wrap_main(int argc, char **argv)
{
	indexed = !strcmp(argv[1], "indexed");
	if (!strcmp(argv[1], "events"))
		print_events(argv + 2);
	else if (!strcmp(argv[1], "crc32c"))
		print_checksums(argv + 2);
	else
		return __real_main(argc - indexed, argv + indexed);
	return 0;
}
