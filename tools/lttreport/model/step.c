// SPDX-License-Identifier: GPL-2.0
/* Hands each event to the observers, and then to the parts of the model. */
#include "descriptors.h"
#include "lifecycle.h"
#include "modes.h"
#include "mounts.h"
#include "names.h"
#include "presence.h"
#include "schedule.h"
#include "sockets.h"
#include "step.h"

#define PROGRESS_EVENTS	(1 << 14)

struct model *model_new(struct trace *trace, u64 from, u64 to, unsigned int needs)
{
	struct model *model = g_new0(struct model, 1);
	const bool *has = trace->has;

	model->trace = trace;
	model->machine = machine_find(trace->machine);
	model->from = from;
	model->to = to;
	model->track_files = needs & NEEDS_FILES;
	model->keeps_dead = needs & NEEDS_DEAD;
	model->reads_outside = needs & NEEDS_OUTSIDE;
	model->now = trace->begin;
	model->cpus = g_ptr_array_new_with_free_func(g_free);
	model->sighted = g_array_new(false, false, sizeof(u64));
	registry_init(model);
	model->inodes = inodes_new();
	model->mounts = mounts_new();
	model->names = names_new();

	model->sees_switches = has[EV_sched_switch];
	model->sees_wakeups = has[EV_sched_wakeup] || has[EV_sched_waking];
	model->sees_all = model->sees_switches && has[EV_sched_wakeup] &&
			  has[EV_sched_wakeup_new] && has[EV_sched_process_fork] &&
			  !trace->filter_tasks && trace->exact_packets;
	modes_init(model);
	return model;
}

void model_free(struct model *model)
{
	for (unsigned int i = 0; i < model->threads->len; i++)
		if (model->threads->pdata[i])
			descriptors_release(model, model->threads->pdata[i]);
	registry_free(model);
	inodes_free(model->inodes);
	mounts_free(model->mounts);
	names_free(model->names);
	g_ptr_array_unref(model->cpus);
	g_array_unref(model->sighted);
	g_free(model);
}

void model_watch(struct model *model, const struct observer *observer, void *data)
{
	g_assert(model->nr_watchers < MAX_WATCHERS);
	model->watchers[model->nr_watchers++] = (struct watcher){ observer, data };
}

void model_unwatch(struct model *model, const void *data)
{
	static const struct observer silent;

	for (unsigned int i = 0; i < model->nr_watchers; i++)
		if (model->watchers[i].data == data)
			model->watchers[i].observer = &silent;
}

static void dump_event(struct model *model, const struct event *event)
{
	struct thread *thread;

	switch (event->type) {
	case EV_statedump_start:
		model->dump_began = model->now;
		break;
	case EV_statedump_thread:
		thread = lifecycle_dumped(model, event);
		if (thread)
			schedule_dumped(model, thread, event);
		descriptors_dumped(model, thread, event);
		break;
	case EV_statedump_fd:
	case EV_statedump_cwd:
	case EV_statedump_root:
		descriptors_dumped(model, descriptors_owner(model, event), event);
		break;
	case EV_statedump_credentials:
	case EV_statedump_namespaces:
		lifecycle_dumped_identity(model, event);
		break;
	case EV_statedump_socket:
		sockets_event(model, NULL, event);
		break;
	case EV_statedump_end:
		model->dump_ended = model->now;
		break;
	default:
		break;
	}
}

static void show_progress(const struct model *model)
{
	const struct trace *trace = model->trace;

	/* With a window, not all events are read. */
	if (trace->events && model->from == trace->begin && model->to == trace->end)
		progress_show(model->sequence, trace->events);
	else
		progress_show(model->now - trace->begin, trace->end - trace->begin);
}

/* An event's context can tell who is running where switches do not. */
static void follow_context(struct model *model, struct cpu *cpu, const struct event *event)
{
	if (event->type != EV_GAP_END && event->tid != cpu->current->key &&
	    (!model->sees_switches ||
	     (!model->trace->exact_packets && cpu->current == &cpu->nobody)))
		schedule_assume(model, cpu, event->tid);
	if (event->pid > 0 && event->tid == cpu->current->key && thread_is_real(cpu->current))
		thread_set_pid(model, cpu->current, event->pid);
}

/* Whether lifecycle.c or schedule.c can have a use for it. Few events are such. */
static bool is_about_threads(enum event_type type)
{
	return (type >= EV_sched_switch && type <= EV_ltt_filter) || type == EV_GAP_BEGIN ||
	       type == EV_GAP_END;
}

/* Most events are of no use to these parts, and this spares the calls. */
static void files_event(struct model *model, struct thread *thread, const struct event *event)
{
	const enum event_type type = event->type;

	if (type >= EV_net_socket) {
		sockets_event(model, thread, event);
	} else if (type >= EV_task_root) {
		descriptors_event(model, thread, event);
	} else if (type == EV_kernel_arch_syscall_entry || type == EV_kernel_arch_syscall_exit) {
		if (thread->call.syscall && thread->call.syscall->has_lasting_effect)
			descriptors_event(model, thread, event);
	} else if (type <= EV_sched_wakeup_new) {
		return;
	}
	names_event(model, thread, event);
}

void model_step(struct model *model, const struct event *event)
{
	const enum event_type type = event->type;
	struct cpu *cpu;

	model->now = event->time;
	if (G_UNLIKELY(!(++model->sequence % PROGRESS_EVENTS)) && model->shows_progress)
		show_progress(model);
	if (G_UNLIKELY(!model->met_events) && event->class)
		model->met_events = event->time >= model->from && event->time <= model->to;
	if (G_UNLIKELY(event->cpu == CPU_NONE || event_is_dump(event))) {
		notify(model, event, NULL, event);
		dump_event(model, event);
		if (model->track_files)
			names_event(model, NULL, event);
		return;
	}

	cpu = cpu_get(model, event->cpu);
	if (G_UNLIKELY(type == EV_PACKET || type == EV_RESUME)) {
		schedule_event(model, cpu, event);
		return;
	}
	/* One of LTTng's channels may run on while another has a gap. */
	if (G_UNLIKELY(!cpu->covered) && type != EV_GAP_END)
		return;
	if (event->tid != TID_UNKNOWN)
		follow_context(model, cpu, event);

	notify(model, event, cpu->current, event);
	if (model->sees[type])
		modes_event(model, cpu->current, event);
	if (model->track_files)
		files_event(model, cpu->current, event);
	if (is_about_threads(type)) {
		lifecycle_event(model, cpu->current, event);
		schedule_event(model, cpu, event);
	}
}

static void settle_cpus(struct model *model)
{
	for (unsigned int i = 0; i < model->cpus->len; i++)
		if (model->cpus->pdata[i])
			settle(model, ((struct cpu *)model->cpus->pdata[i])->current);
}

void model_settle(struct model *model)
{
	settle_cpus(model);
	for (unsigned int i = 0; i < model->threads->len; i++)
		if (model->threads->pdata[i])
			settle(model, model->threads->pdata[i]);
}

void model_restart(struct model *model)
{
	model->from = model->now;
	for (unsigned int i = 0; i < model->cpus->len; i++)
		if (model->cpus->pdata[i])
			((struct cpu *)model->cpus->pdata[i])->times = (struct times){ 0 };
	for (unsigned int i = 0; i < model->threads->len; i++) {
		struct thread *thread = model->threads->pdata[i];

		if (!thread)
			continue;
		thread->times = (struct times){ 0 };
		g_clear_pointer(&thread->stays, g_array_unref);
	}
}

void model_finish(struct model *model)
{
	model->now = model->trace->end;
	settle_cpus(model);
	for (unsigned int i = 0; i < model->threads->len; i++) {
		struct thread *thread = model->threads->pdata[i];

		if (!thread || thread->place == PLACE_DEAD)
			continue;
		settle(model, thread);
		call_end(model, thread, CALL_PENDING);
		thread->end = model->now;
	}
}
