// SPDX-License-Identifier: GPL-2.0
/* In place of kernel/peek/: every wait has a holder, and every process one mapping. */
#include "peek/code.h"
#include "peek/symbols.h"
#include "statedump/inspect.h"
#include "world.h"

#define NUMBER(name)	world_source.number(name)

static bool any_holder(struct ltt_holder *holder)
{
	*holder = (struct ltt_holder){ NUMBER("address"), NUMBER("holder"), NUMBER("kind") % 3,
				       NUMBER("timed") % 2, NUMBER("queued") % 2 };
	return true;
}

bool ltt_holder_at_switch(struct ltt_holder *holder, bool preempt, unsigned int state)
{
	return any_holder(holder);
}

bool ltt_holder_of_file(struct ltt_holder *holder, struct file_lock *request, int ret)
{
	return any_holder(holder);
}

bool ltt_holder_of_lock(struct ltt_holder *holder, void *lock, unsigned int flags)
{
	return any_holder(holder);
}

bool ltt_task_futex(struct task_struct *task, struct ltt_holder *holder)
{
	return any_holder(holder);
}

bool ltt_task_is_throttled(struct task_struct *task)
{
	return true;
}

int ltt_code_init(void)
{
	return 0;
}

void ltt_code_exit(void)
{
}

static void visit_any_code(ltt_code_visit visit, void *data)
{
	const struct ltt_code code = {
		{ NUMBER("image"), NUMBER("code_kib") }, NUMBER("start"), NUMBER("end"),
		NUMBER("offset"), world_file("code")->f_path.name,
		world_file("within")->f_path.name,
		NUMBER("dev"), NUMBER("size"), NUMBER("mtime"), { 1, 2, NUMBER("build_id") },
		NUMBER("build_id_size") % (LTT_BUILD_ID_MAX + 1),
	};

	visit(data, &code);
}

void ltt_code_of_exec(const char *name, ltt_code_visit visit, void *data)
{
	visit_any_code(visit, data);
}

void ltt_code_of_mmap(int fd, const char *name, u64 ino, const struct ltt_mapping *map,
		      unsigned long ret, ltt_code_visit visit, void *data)
{
	visit_any_code(visit, data);
}

bool ltt_code_next(struct task_struct *task, unsigned long *from, ltt_code_visit visit, void *data)
{
	visit_any_code(visit, data);
	return false;
}

unsigned long ltt_symbols_next(struct ltt_symbols *symbols, unsigned int *cursor,
			       char text[PATH_MAX])
{
	strscpy(text, world_source.text("symbol"), PATH_MAX);
	return (*cursor)++ ? 0 : NUMBER("address") | 1;
}
