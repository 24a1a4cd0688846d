// SPDX-License-Identifier: GPL-2.0
/* What the state dump gives a reader to name addresses with. */
#include "code.h"
#include "peek/code.h"
#include "peek/symbols.h"

LTT_DUMP_EVENT(statedump_code,
	"An executable mapping of a file, or the vDSO; as code_mmap",
	TP_PROTO(struct task_struct *task, const struct ltt_code *code),
	LTT_CODE(task, code));

LTT_DUMP_EVENT(statedump_symbol,
	"The name of a kernel address that a stack of this session has held; as stack_symbol",
	TP_PROTO(unsigned long address, const char *text),
	ltt_hex(u64, address, address),
	ltt_text(name, text, LTT_SYMBOL_SIZE));

struct ltt_event *const ltt_dump_code_events[] = {
	&ltt_event_statedump_code,
	&ltt_event_statedump_symbol,
	NULL
};

struct code_walk {
	struct ltt_dump *dump;
	struct task_struct *task;
};

static void dump_one_code(void *data, const struct ltt_code *code)
{
	const struct code_walk *walk = data;

	ltt_dump_write(walk->dump, statedump_code, walk->task, code);
}

int ltt_dump_code(struct ltt_dump *dump, struct task_struct *task)
{
	struct code_walk walk = { dump, task };
	unsigned long from = 0;
	int err;

	do {
		err = ltt_dump_make_room(dump);
	} while (!err && ltt_dump_wants(dump, statedump_code) &&
		 ltt_code_next(task, &from, dump_one_code, &walk));
	return err;
}

int ltt_dump_symbols(struct ltt_dump *dump)
{
	unsigned int cursor = 0;
	unsigned long address;
	int err;

	while (!(err = ltt_dump_make_room(dump)) && ltt_dump_wants(dump, statedump_symbol) &&
	       (address = ltt_symbols_next(dump->symbols, &cursor, dump->path)))
		ltt_dump_write(dump, statedump_symbol, address, dump->path);
	return err;
}
