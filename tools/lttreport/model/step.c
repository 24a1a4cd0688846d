// SPDX-License-Identifier: GPL-2.0
/* Hands each event to the observers, and then to the parts of the model. */
#include "descriptors.h"
#include "internal.h"

#define PROGRESS_EVENTS	(1 << 14)

struct model *model_new(struct trace *trace, u64 from, u64 to, bool track_files)
{
	struct model *model = g_new0(struct model, 1);
	const bool *has = trace->has;

	model->trace = trace;
	model->machine = machine_find(trace->machine);
	model->from = from;
	model->to = to;
	model->track_files = track_files;
	model->now = trace->begin;
	model->cpus = g_ptr_array_new_with_free_func(g_free);
	model->threads = g_ptr_array_new();
	model->processes = g_ptr_array_new();
	model->by_tid = g_hash_table_new(NULL, NULL);
	model->by_pid = g_hash_table_new(NULL, NULL);
	model->living = g_hash_table_new(NULL, NULL);
	model->cgroups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	model->inodes = inodes_new();

	model->sees_switches = has[EV_sched_switch];
	model->sees_wakeups = has[EV_sched_wakeup] || has[EV_sched_waking];
	/* LTTng's packets begin before its events are enabled. */
	model->sees_all = model->sees_switches && has[EV_sched_wakeup] &&
			  has[EV_sched_wakeup_new] && has[EV_sched_process_fork] &&
			  !trace->filter_tasks && !trace->lttng;
	modes_init(model);
	return model;
}

void model_free(struct model *model)
{
	threads_free(model);
	inodes_free(model->inodes);
	g_ptr_array_unref(model->cpus);
	g_ptr_array_unref(model->threads);
	g_ptr_array_unref(model->processes);
	g_hash_table_unref(model->by_tid);
	g_hash_table_unref(model->by_pid);
	g_hash_table_unref(model->living);
	g_hash_table_unref(model->cgroups);
	g_free(model);
}

void model_watch(struct model *model, const struct observer *observer, void *data)
{
	g_assert(model->nr_watchers < MAX_WATCHERS);
	model->watchers[model->nr_watchers++] = (struct watcher){ observer, data };
}

static void dump_event(struct model *model, const struct event *event)
{
	struct thread *thread;

	switch (event->type) {
	case EV_statedump_start:
		model->dump_began = model->now;
		break;
	case EV_statedump_thread:
		thread = threads_dumped(model, event);
		if (thread)
			schedule_dumped(model, thread, event);
		descriptors_dumped(model, thread, event);
		break;
	case EV_statedump_fd:
	case EV_statedump_cwd:
		descriptors_dumped(model, descriptors_owner(model, event), event);
		break;
	case EV_statedump_end:
		model->dump_ended = model->now;
		break;
	default:
		break;
	}
}

void model_step(struct model *model, const struct event *event)
{
	struct cpu *cpu;

	model->now = event->time;
	if (!(++model->sequence % PROGRESS_EVENTS) && model->shows_progress) {
		if (model->trace->events)
			progress_show(model->sequence, model->trace->events);
		else
			progress_show(model->now - model->trace->begin,
				      model->trace->end - model->trace->begin);
	}
	if (event->cpu == CPU_NONE || event_is_dump(event)) {
		notify(model, event, NULL, event);
		dump_event(model, event);
		return;
	}

	cpu = cpu_get(model, event->cpu);
	if (event->type == EV_PACKET) {
		schedule_event(model, cpu, event);
		return;
	}
	/* One of LTTng's channels may run on while another has a gap. */
	if (!cpu->covered && event->type != EV_GAP_END)
		return;
	if (event->tid != TID_UNKNOWN && event->type != EV_GAP_END &&
	    event->tid != cpu->current->key &&
	    (!model->sees_switches || (model->trace->lttng && cpu->current == &cpu->nobody)))
		schedule_assume(model, cpu, event->tid);
	if (event->pid > 0 && event->tid == cpu->current->key && thread_is_real(cpu->current))
		thread_set_pid(model, cpu->current, event->pid);

	notify(model, event, cpu->current, event);
	modes_event(model, cpu->current, event);
	descriptors_event(model, cpu->current, event);
	threads_event(model, cpu->current, event);
	schedule_event(model, cpu, event);
}

void model_finish(struct model *model)
{
	model->now = model->trace->end;
	for (unsigned int i = 0; i < model->cpus->len; i++)
		if (model->cpus->pdata[i])
			settle(model, ((struct cpu *)model->cpus->pdata[i])->current);
	for (unsigned int i = 0; i < model->threads->len; i++) {
		struct thread *thread = model->threads->pdata[i];

		if (thread->place == PLACE_DEAD)
			continue;
		settle(model, thread);
		call_end(model, thread, CALL_PENDING);
		thread->end = model->now;
	}
}
