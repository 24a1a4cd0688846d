// SPDX-License-Identifier: GPL-2.0
#include "frame.h"
#include "model/access.h"
#include "model/modes.h"
#include "model/registry.h"
#include "model/step.h"

struct meter {
	struct model *model;
	struct access_decoder *decoder;
	struct frame *frame;
};

static unsigned int row_hash(const void *row)
{
	return g_str_hash(((const struct row *)row)->name) + 31 * ((const struct row *)row)->key;
}

static gboolean row_equal(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return x->key == y->key && !strcmp(x->name, y->name);
}

static struct frame *frame_new(const struct model *model)
{
	struct frame *frame = g_new0(struct frame, 1);
	const bool *has = model->trace->has;

	frame->begin = model->now;
	frame->names = g_string_chunk_new(1 << 12);
	for (int view = 0; view < NR_VIEWS; view++)
		frame->rows[view] = g_hash_table_new_full(row_hash, row_equal, g_free, NULL);
	for (int state = 0; state < NR_STATES; state++)
		frame->unknown[state] = !state_is_measured(model, state);
	frame->unknown[VALUE_OPENS] = !has[EV_fs_open];
	frame->unknown[VALUE_READS] = !has[EV_fs_read] || !has[EV_net_recv];
	frame->unknown[VALUE_READ_BYTES] = frame->unknown[VALUE_READS];
	frame->unknown[VALUE_WRITES] = !has[EV_fs_write] || !has[EV_net_send];
	frame->unknown[VALUE_WRITTEN_BYTES] = frame->unknown[VALUE_WRITES];
	frame->unknown[VALUE_BYTES] = frame->unknown[VALUE_READS] || frame->unknown[VALUE_WRITES];
	return frame;
}

void frame_free(struct frame *frame)
{
	for (int view = 0; view < NR_VIEWS; view++)
		g_hash_table_unref(frame->rows[view]);
	g_string_chunk_free(frame->names);
	g_free(frame);
}

static struct row *row_get(struct frame *frame, enum view view, u64 key, const char *name)
{
	struct row wanted, *row;

	wanted.key = key;
	wanted.name = name;
	row = g_hash_table_lookup(frame->rows[view], &wanted);
	if (!row) {
		row = g_new(struct row, 1);
		*row = (struct row){
			.key = key,
			.name = g_string_chunk_insert_const(frame->names, name),
			.pid = TID_UNKNOWN,
		};
		g_hash_table_add(frame->rows[view], row);
	}
	return row;
}

/* The row of @thread's process. A pid may be used twice in one interval, and a number is not. */
static struct row *row_of(struct frame *frame, enum view view, const struct thread *thread,
			  const char *name)
{
	const struct thread *leader = thread_is_real(thread) ? thread->process->leader : NULL;
	struct row *row = row_get(frame, view, leader ? leader->number + 1ULL : 0, name);

	if (leader) {
		row->pid = thread_pid(thread);
		memcpy(row->comm, leader->comm, COMM_SIZE);
	}
	return row;
}

static void add_times(struct row *row, const struct times *times)
{
	for (int state = 0; state < NR_STATES; state++)
		row->values[state] += times->in[state];
	row->values[VALUE_ON_CPU] += times->on_cpu;
	row->values[VALUE_THREADS]++;
}

static void add_thread(void *data, struct thread *thread)
{
	const struct meter *meter = data;
	struct frame *frame = meter->frame;
	struct cgroup_stay stay;
	struct row *row;

	if (thread->place == PLACE_DEAD && thread->end <= frame->begin)
		return;
	row = row_get(frame, VIEW_THREADS, thread->number, "");
	row->pid = thread_pid(thread);
	row->id = thread->tid;
	row->ended = thread->place == PLACE_DEAD;
	memcpy(row->comm, thread->comm, COMM_SIZE);
	add_times(row, &thread->times);

	row = row_of(frame, VIEW_PROCESSES, thread, "");
	row->ended = !thread->process->threads->len;
	add_times(row, &thread->times);

	for (unsigned int i = 0; thread_stay(meter->model, thread, i, &stay); i++)
		add_times(row_get(frame, VIEW_CGROUPS, stay.cgroup,
				  cgroup_path(meter->model, stay.cgroup) ?: ""), &stay.times);
}

static void on_call(void *data, struct thread *thread, const struct call *call)
{
	const struct meter *meter = data;
	u64 *values;

	if (!call->entered || !call->syscall)
		return;
	values = row_of(meter->frame, VIEW_SYSCALLS, thread, call->syscall->name)->values;
	values[VALUE_CALLS]++;
	if (call->outcome != CALL_RETURNED)
		return;
	values[VALUE_ERRORS] += !!call_error(call);
	values[VALUE_ON_CPU] += call->times.on_cpu;
	values[VALUE_ELAPSED] += call->end - call->begin;
	values[VALUE_LONGEST] = MAX(values[VALUE_LONGEST], call->end - call->begin);
}

static void on_access(void *data, const struct access *access)
{
	const struct meter *meter = data;
	const bool opens = access->kind == ACCESS_OPEN, reads = access->kind == ACCESS_READ;
	u64 *values;

	if (opens ? access->ret < 0 : !reads && access->kind != ACCESS_WRITE)
		return;
	values = row_of(meter->frame, g_str_has_prefix(access->name, "socket:[") ?
			VIEW_CONNECTIONS : VIEW_FILES, access->thread, access->name)->values;
	values[opens ? VALUE_OPENS : reads ? VALUE_READS : VALUE_WRITES]++;
	if (access->ret < 0) {
		values[VALUE_ERRORS]++;
	} else if (!opens) {
		values[reads ? VALUE_READ_BYTES : VALUE_WRITTEN_BYTES] += access->ret;
		values[VALUE_BYTES] += access->ret;
	}
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	struct meter *meter = data;

	if (event->type == EV_GAP_END)
		meter->frame->lost += event->lost;
	/* The decoder would keep each process's shared mappings, for which no view has a use. */
	if (event->type != EV_mm_mmap && event->type != EV_statedump_mapping)
		access_decode(meter->decoder, thread, event);
}

struct meter *meter_new(struct model *model)
{
	static const struct observer observer = {
		.event = on_event, .call = on_call, .gone = add_thread
	};
	struct meter *meter = g_new(struct meter, 1);

	*meter = (struct meter){ model, access_decoder_new(model, on_access, meter),
				 frame_new(model) };
	model_watch(model, &observer, meter);
	return meter;
}

struct frame *meter_cut(struct meter *meter)
{
	struct model *model = meter->model;
	struct frame *frame = meter->frame;

	model_settle(model);
	for (unsigned int i = 0; i < model->threads->len; i++)
		if (model->threads->pdata[i])
			add_thread(meter, model->threads->pdata[i]);
	for (unsigned int i = 0; i < model->cpus->len; i++) {
		const struct cpu *cpu = model->cpus->pdata[i];
		struct row *row = cpu ? row_get(frame, VIEW_CPUS, i, "") : NULL;

		if (!row)
			continue;
		row->id = i;
		add_times(row, &cpu->times);
		row->values[VALUE_ON_CPU] = 0;
		for (int state = 0; state <= STATE_OTHER_KERNEL; state++)
			row->values[VALUE_ON_CPU] += cpu->times.in[state];
	}
	frame->end = model->now;
	frame->time_of_day = trace_time_of_day(model->trace, model->now);
	model_restart(model);
	meter->frame = frame_new(model);
	return frame;
}
