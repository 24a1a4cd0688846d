// SPDX-License-Identifier: GPL-2.0
/* A trace's description in CTF 1.8's language. */
#include <linux/ctype.h>
#include <linux/seq_buf.h>
#include <linux/utsname.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "metadata.h"
#include "prototypes.h"
#include "record.h"
#include "syscalls.h"

#define TRACE_FORMAT	2

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"\n"
	"typealias integer { size = 8; align = 8; signed = false; } := u8;\n"
	"typealias integer { size = 16; align = 8; signed = false; } := u16;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := u32;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := s32;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
	"typealias integer { size = 8; align = 8; signed = false; encoding = UTF8; } := utf8;\n"
	"\n"
	"trace {\n"
	"\tmajor = 1;\n"
	"\tminor = 8;\n"
#ifdef CONFIG_CPU_BIG_ENDIAN
	"\tbyte_order = be;\n"
#else
	"\tbyte_order = le;\n"
#endif
	"\tpacket.header := struct {\n"
	"\t\tu32 magic;\n"
	"\t\tu32 stream_id;\n"
	"\t\tu32 stream_instance_id;\n"
	"\t};\n"
	"};\n"
	"\n";

/*
 * These follow struct ltt_packet and ltt_stream_reserve_slow(). The alignment
 * skips event_count, as babeltrace2 warns of a header field it does not know.
 */
static const char stream_head[] =
	"typealias integer { size = 24; align = 8; signed = false; map = clock.monotonic.value; } := time24;\n"
	"typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := time64;\n"
	"\n"
	"stream {\n"
	"\tid = 0;\n"
	"\tpacket.context := struct {\n"
	"\t\ttime64 timestamp_begin;\n"
	"\t\ttime64 timestamp_end;\n"
	"\t\tu64 events_discarded;\n"
	"\t\tu64 packet_seq_num;\n"
	"\t\tu32 content_size;\n"
	"\t\tu32 packet_size;\n"
	"\t\tu32 cpu_id;\n"
	"\t\ts32 start_tid;\n"
	"\t} align(64);\n"
	"\tevent.header := struct {\n"
	"\t\tenum : u8 { compact = 0 ... 254, extended = 255 } id;\n"
	"\t\tvariant <id> {\n"
	"\t\t\tstruct { time24 timestamp; } compact;\n"
	"\t\t\tstruct { u16 id; time64 timestamp; } extended;\n"
	"\t\t} v;\n"
	"\t};\n";

/* Field N is there if bit N of the session's context is set. */
static const struct ltt_field context_fields[] = {
	LTT_NUMBER("tid", s32, 10, NULL),
	LTT_NUMBER("pid", s32, 10, NULL),
	{ "comm", NULL, LTT_FIELD_COMM },
	LTT_NUMBER("uid", u32, 10, NULL),
	LTT_NUMBER("cgroup", u64, 10, NULL),
};

static void write_number(struct seq_buf *out, const struct ltt_field *field)
{
	const struct ltt_label *label = field->labels;

	seq_buf_printf(out, "%sinteger { size = %u; align = 8; signed = %s; base = %u; }",
		       label ? "enum : " : "", field->bits,
		       field->is_signed ? "true" : "false", field->base);
	if (!label)
		return;
	seq_buf_puts(out, " {\n");
	for (; label->name; label++) {
		/* Readers refuse a label whose value the field cannot hold. */
		if (field->bits < BITS_PER_TYPE(label->value) && label->value >> field->bits > 0)
			continue;
		seq_buf_printf(out, "\t\t\t\"%s\" = %d,\n", label->name, label->value);
	}
	seq_buf_puts(out, "\t\t}");
}

/* Readers drop the underscore, which keeps a name apart from the keywords. */
static void write_field(struct seq_buf *out, const struct ltt_field *field)
{
	seq_buf_puts(out, "\t\t");
	switch (field->kind) {
	case LTT_FIELD_NUMBER:
		write_number(out, field);
		seq_buf_printf(out, " _%s;\n", field->name);
		break;
	case LTT_FIELD_NUMBERS:
		write_number(out, field);
		seq_buf_printf(out, " _%s[_%s];\n", field->name, field[-1].name);
		break;
	case LTT_FIELD_STRING:
		seq_buf_printf(out, "string _%s;\n", field->name);
		break;
	case LTT_FIELD_COMM:
		seq_buf_printf(out, "utf8 _%s[%d];\n", field->name, TASK_COMM_LEN);
		break;
	case LTT_FIELD_STRINGS:
		seq_buf_printf(out, "string _%s[_%s];\n", field->name, field[-1].name);
		break;
	}
}

static void write_clock(struct seq_buf *out, s64 epoch_offset)
{
	struct timespec64 offset = ns_to_timespec64(epoch_offset);

	seq_buf_printf(out,
		       "clock {\n"
		       "\tname = monotonic;\n"
		       "\tfreq = 1000000000;\n"
		       "\toffset_s = %lld;\n"
		       "\toffset = %ld;\n"
		       "\tabsolute = true;\n"
		       "};\n\n", offset.tv_sec, offset.tv_nsec);
}

static void write_stream(struct seq_buf *out, unsigned long context)
{
	unsigned int i;

	seq_buf_puts(out, stream_head);
	if (context) {
		seq_buf_puts(out, "\tevent.context := struct {\n");
		for_each_set_bit(i, &context, ARRAY_SIZE(context_fields))
			write_field(out, &context_fields[i]);
		seq_buf_puts(out, "\t};\n");
	}
	seq_buf_puts(out, "};\n\n");
}

static void write_class(struct seq_buf *out, const char *name, u32 id,
			const struct ltt_field *field)
{
	seq_buf_printf(out,
		       "event {\n"
		       "\tname = \"%s\";\n"
		       "\tid = %u;\n"
		       "\tstream_id = 0;\n"
		       "\tfields := struct {\n", name, id);
	for (; field->name; field++)
		write_field(out, field);
	seq_buf_puts(out, "\t};\n};\n\n");
}

static void write_event(struct seq_buf *out, const struct ltt_event *event)
{
	struct ltt_record *const *record;
	u32 form;

	for (record = event->records; *record; record++)
		for (form = 0; form < (*record)->nr_forms; form++)
			write_class(out, event->name, (*record)->id + form, (*record)->fields);
}

/* Anyone may have chosen @text, so it must not be able to end the literal. */
static void env_text(struct seq_buf *out, const char *key, const char *text)
{
	seq_buf_printf(out, "\t%s = \"", key);
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			seq_buf_putc(out, '\\');
		seq_buf_putc(out, isascii(*text) && iscntrl(*text) ? '?' : *text);
	}
	seq_buf_puts(out, "\";\n");
}

static void env_number(struct seq_buf *out, const char *key, int value)
{
	seq_buf_printf(out, "\t%s = %d;\n", key, value);
}

/* The names of the events that are in @set, if it is given, or have one of @flags. */
static void env_events(struct seq_buf *out, const char *key, const unsigned long *set, u32 flags)
{
	const char *separator = "";
	unsigned int i;

	seq_buf_printf(out, "\t%s = \"", key);
	for (i = 0; i < ltt_catalog.count; i++) {
		if (set ? test_bit(i, set) : ltt_catalog.events[i]->flags & flags) {
			seq_buf_printf(out, "%s%s", separator, ltt_catalog.events[i]->name);
			separator = " ";
		}
	}
	seq_buf_puts(out, "\";\n");
}

static void write_env(struct seq_buf *out, const struct ltt_trace_facts *facts)
{
	const struct ltt_config *config = facts->config;
	const struct new_utsname *uts = init_utsname();

	seq_buf_puts(out, "env {\n");
	env_text(out, "tracer_name", "ltt");
	env_text(out, "domain", "kernel");
	env_number(out, "trace_format", TRACE_FORMAT);
	env_text(out, "trace_name", config->name);
	seq_buf_printf(out, "\tsession_uuid = \"%pUb\";\n", facts->uuid);
	env_text(out, "hostname", uts->nodename);
	env_text(out, "kernel_release", uts->release);
	env_text(out, "machine", uts->machine);
	env_text(out, "abi", ltt_abis[0].name);
	env_number(out, "nr_cpus", nr_cpu_ids);
	env_text(out, "mode", config->flags & LTT_SESSION_FLIGHT ? "flight" : "discard");
	env_number(out, "subbuf_size", config->subbuf_size);
	env_number(out, "nr_subbufs", config->nr_subbufs);
	env_text(out, "source", LTT_STOCK ? "stock" : "patched");
	env_events(out, "events", facts->events, 0);
	env_events(out, "events_need_patches", NULL, LTT_EVENT_NEEDS_PATCHES);
	env_events(out, "events_without_hook", NULL, LTT_EVENT_NO_HOOK);
	env_number(out, "filter_tasks", facts->filter_tasks);
	env_number(out, "filter_syscalls", facts->filter_syscalls);
	env_number(out, "no_argv", !!(config->flags & LTT_SESSION_NO_ARGV));
	env_number(out, "register_bits", BITS_PER_LONG);
	ltt_prototypes_write(out);
	env_number(out, "consumer_pid", facts->consumer);
	if (facts->profile_hz)
		env_number(out, "profile_hz", facts->profile_hz);
	if (facts->syscall_bias)
		env_number(out, "syscall_bias_ns", facts->syscall_bias);
	if (facts->boot_began)
		seq_buf_printf(out, "\tboot_began = %llu;\n", facts->boot_began);
	seq_buf_puts(out, "};\n");
}

char *ltt_metadata_write(const struct ltt_trace_facts *facts, size_t *size)
{
	struct seq_buf out;
	size_t capacity;
	unsigned int i;
	char *text;

	for (capacity = SZ_256K; (text = vzalloc(capacity)); capacity *= 2) {
		seq_buf_init(&out, text, capacity);
		seq_buf_puts(&out, preamble);
		write_clock(&out, facts->epoch_offset);
		write_stream(&out, facts->config->context);
		for (i = 0; i < ltt_catalog.count; i++)
			write_event(&out, ltt_catalog.events[i]);
		write_env(&out, facts);

		if (!seq_buf_has_overflowed(&out)) {
			*size = seq_buf_used(&out);
			break;
		}
		vfree(text);
	}
	return text;
}
