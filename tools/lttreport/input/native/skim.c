// SPDX-License-Identifier: GPL-2.0
#include "skim.h"

/* Only then does a thread keep its CPU, and stay in user mode, between the events that we see. */
bool skim_is_possible(const struct trace *trace)
{
	return trace->has[EV_sched_switch] && trace->has[EV_kernel_arch_syscall_entry] &&
	       trace->has[EV_kernel_arch_syscall_exit] && !trace->filter_syscalls;
}

/* Without a gap, no descriptor is in doubt, and so no later event has a doubt to settle. */
static bool is_seamless(const struct trace *trace, const struct window *window)
{
	const struct chunk *last = trace->chunks->pdata[trace->chunks->len - 1];

	/* An index must serve any window. The CPUs always end at slightly different times. */
	return trace->seamless_until >= MIN(window->step ? trace->end : window->to,
					    last->first_end + trace->shift) &&
	       trace->seamless_until > window->from;
}

bool skim_passes(const struct trace *trace, enum event_type type, bool files)
{
	static const bool harmless[NR_EVENT_TYPES] = {
		[EV_OTHER] = true, [EV_fs_place] = true, [EV_fs_resolved] = true,
		[EV_fs_lookup] = true, [EV_fs_stat] = true, [EV_fs_access] = true,
		[EV_fs_sendfile] = true, [EV_fs_splice] = true, [EV_fs_dup] = true,
		[EV_fs_pipe] = true, [EV_fs_mkdir] = true, [EV_fs_link] = true,
		[EV_fs_symlink] = true, [EV_fs_chmod] = true, [EV_fs_chown] = true,
		[EV_fs_truncate] = true, [EV_net_send] = true, [EV_net_recv] = true,
	};

	return harmless[type] ||
	       (type >= EV_kernel_arch_syscall_entry && type <= EV_softirq_exit) ||
	       (type >= EV_fs_place && !files) ||
	       (type == EV_fs_open && trace->has[EV_fs_fd_install]);
}

static void fill_strides(struct skim *skim, const struct layout *layout)
{
	for (unsigned int id = 0; id < EXTENDED_ID; id++) {
		const struct event_class *class = layout->classes->pdata[id];

		if (!class || !skim->passing[class->type] || class->nr_segments > 1 ||
		    class->sizes[0] > G_MAXUINT8 - COMPACT_SIZE)
			continue;
		skim->strides[id] = COMPACT_SIZE + class->sizes[0];
		skim->is_exit[id] = class->type == EV_kernel_arch_syscall_exit;
		skim->needs_look[id] = skim->files && class->type == EV_kernel_arch_syscall_entry;
	}
}

void skim_init(struct skim *skim, const struct trace *trace, const struct layout *layout,
	       const struct window *window)
{
	*skim = (struct skim){ .to = G_MAXUINT64 };
	if (!window || !skim_is_possible(trace))
		return;
	skim->from = window->from - trace->shift;
	skim->to = window->to - trace->shift;
	skim->files = window->files;
	skim->begin = trace->begin - trace->shift;
	skim->step = window->step;
	skim->start = window->start - MIN(window->start, trace->shift);
	for (int type = 0; type < NR_EVENT_TYPES; type++)
		skim->passing[type] = skim_passes(trace, type, window->files);
	if (is_seamless(trace, window)) {
		skim->passing[EV_fs_read] = true;
		skim->passing[EV_fs_write] = true;
	}
	fill_strides(skim, layout);
}

/* The events that keep the model's threads and descriptors true from one dump to the next. */
static bool follows_changes(const struct trace *trace)
{
	static const enum event_type needed[] = {
		EV_sched_wakeup, EV_sched_wakeup_new, EV_sched_process_fork, EV_sched_process_exec,
		EV_sched_process_exit, EV_task_rename, EV_cgroup_attach_task, EV_fs_fd_install,
		EV_fs_close, EV_fs_chdir, EV_fs_rename, EV_fs_exec,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(needed); i++)
		if (!trace->has[needed[i]])
			return false;
	return skim_is_possible(trace);
}

/* Every window needs the first dump, the last two, and any that a gap precedes. */
static bool dump_is_optional(const struct trace *trace, unsigned int index)
{
	struct chunk *const *chunks = (struct chunk *const *)trace->chunks->pdata;

	return index && index + 2 < trace->chunks->len && follows_changes(trace) &&
	       trace->seamless_until >= chunks[index + 1]->begin;
}

/* It is one of the two before the window, or lies within it. */
static bool dump_is_near(const struct trace *trace, const struct window *window, unsigned int index)
{
	struct chunk *const *chunks = (struct chunk *const *)trace->chunks->pdata;

	return chunks[index + 2]->begin > window->from && chunks[index]->begin <= window->to;
}

bool skim_needs_dump(const struct trace *trace, const struct window *window, unsigned int index)
{
	return !window || !dump_is_optional(trace, index) || dump_is_near(trace, window, index);
}

void skim_cover_dumps(const struct trace *trace, const struct window *window, u64 *from, u64 *to)
{
	for (unsigned int i = 0; i < trace->chunks->len; i++) {
		const struct chunk *chunk = trace->chunks->pdata[i];

		if (!dump_is_optional(trace, i) || !dump_is_near(trace, window, i))
			continue;
		for_each_file(file, chunk) {
			if (file_is_cpu(file) || !file->summary.count)
				continue;
			*from = MIN(*from, file->summary.begin + trace->shift);
			*to = MAX(*to, file->summary.end + trace->shift);
		}
	}
}

static bool may_be_skipped(const struct event *entry)
{
	const struct syscall *syscall = event_syscall(entry);

	return syscall && !syscall->has_lasting_effect;
}

/*
 * decoder_next() for a run of events of fixed size, which are nearly all. It waits for two
 * loads an event in place of three. *@exit becomes the place after the last exit in the run.
 */
static void stride(const struct skim *skim, struct decoder *ahead, struct decoder *exit)
{
	const u8 *at = ahead->at, *const end = ahead->end, *exit_at = exit->at;
	u64 time = ahead->time, exit_time = exit->time;
	u32 left = ahead->left, exit_left = exit->left;
	struct event entry;

	while (end - at > G_MAXUINT8 && left && skim->strides[*at]) {
		const u8 id = *at;
		const u64 next = decode_time(at, time, ahead->big_endian);

		if (next > ahead->limit)
			break;
		if (skim->needs_look[id]) {
			entry.class = ahead->classes[id];
			entry.type = EV_kernel_arch_syscall_entry;
			entry.segments[0] = at + COMPACT_SIZE;
			if (!may_be_skipped(&entry))
				break;
		}
		at += skim->strides[id];
		time = next;
		left--;
		exit_at = skim->is_exit[id] ? at : exit_at;
		exit_time = skim->is_exit[id] ? time : exit_time;
		exit_left = skim->is_exit[id] ? left : exit_left;
	}
	decoder_move(ahead, at, time, left);
	decoder_move(exit, exit_at, exit_time, exit_left);
}

void skim_calls(struct skim *skim, struct decoder *decoder)
{
	struct decoder ahead = *decoder;
	struct event event;

	/* The decoder stops at this time. */
	if (ahead.time < skim->from)
		ahead.limit = MIN(ahead.limit, skim->from - 1);
	if (skim->step) {
		if (ahead.time >= skim->next_point)
			skim->next_point = ahead.time + skim->step -
					   (ahead.time - skim->begin) % skim->step;
		ahead.limit = MIN(ahead.limit, skim->next_point - 1);
	}
	for (;;) {
		stride(skim, &ahead, decoder);
		if (!decoder_next(&ahead, &event))
			return;
		event.type = event.class->type;
		if (!skim->passing[event.type] ||
		    (skim->files && event.type == EV_kernel_arch_syscall_entry &&
		     !may_be_skipped(&event)))
			return;
		if (event.type == EV_kernel_arch_syscall_exit)
			decoder_move(decoder, ahead.at, ahead.time, ahead.left);
	}
}
