// SPDX-License-Identifier: GPL-2.0
/*
 * Each thread has a stack of frames, one for each pair of events that is open.
 * Time is charged when it ends, so the event that ends it can still tell what
 * it was: whatever precedes a syscall's exit was that syscall.
 */
#include "lib/launcher.h"
#include "modes.h"

enum frame { FRAME_SYSCALL, FRAME_TRAP, FRAME_FAULT, FRAME_RETURN, FRAME_IRQ, FRAME_SOFTIRQ };

static const enum state frame_states[] = {
	[FRAME_SYSCALL] = STATE_SYSCALL,
	[FRAME_TRAP] = STATE_OTHER_KERNEL,
	[FRAME_FAULT] = STATE_FAULT,
	[FRAME_RETURN] = STATE_OTHER_KERNEL,
	[FRAME_IRQ] = STATE_IRQ,
	[FRAME_SOFTIRQ] = STATE_SOFTIRQ,
};

const char *state_name(enum state state)
{
	static const char *const names[NR_STATES] = {
		"user", "syscall", "fault", "irq", "softirq", "other_kernel",
		"runnable", "blocked", "unknown", "idle",
	};

	return names[state];
}

/* An exit follows its entry in enum event_type. */
static bool pair_is_available(const struct trace *trace, enum event_type entry)
{
	return !trace_unavailable(trace, entry) && !trace_unavailable(trace, entry + 1);
}

bool state_is_measured(const struct model *model, enum state state)
{
	const struct trace *trace = model->trace;

	switch (state) {
	case STATE_USER:
		return model->sees_user && pair_is_available(trace, EV_kernel_arch_syscall_entry);
	case STATE_SYSCALL:
		return pair_is_available(trace, EV_kernel_arch_syscall_entry);
	case STATE_FAULT:
		return pair_is_available(trace, EV_kernel_page_fault_entry);
	case STATE_IRQ:
		return pair_is_available(trace, EV_kernel_irq_entry);
	case STATE_SOFTIRQ:
		return pair_is_available(trace, EV_softirq_entry);
	case STATE_BLOCKED:
		return model->sees_wakeups || !trace_unavailable(trace, EV_sched_wakeup);
	default:
		return true;
	}
}

bool is_interrupted(const struct thread *thread)
{
	return thread->depth && thread->frames[thread->depth - 1] >= FRAME_IRQ;
}

void times_add(struct times *sum, const struct times *times)
{
	for (int state = 0; state < NR_STATES; state++)
		sum->in[state] += times->in[state];
	sum->on_cpu += times->on_cpu;
}

bool thread_stay(const struct model *model, const struct thread *thread, unsigned int index,
		 struct cgroup_stay *stay)
{
	const unsigned int moves = thread->stays ? thread->stays->len : 0;
	struct times before = { 0 };

	if (index > moves)
		return false;
	*stay = index < moves ? g_array_index(thread->stays, struct cgroup_stay, index) :
				(struct cgroup_stay){ thread->cgroup, thread->times };
	if (index && moves)
		before = g_array_index(thread->stays, struct cgroup_stay, index - 1).times;
	for (int state = 0; state < NR_STATES; state++)
		stay->times.in[state] -= before.in[state];
	stay->times.on_cpu -= before.on_cpu;
	if (trace_unavailable(model->trace, EV_cgroup_attach_task))
		stay->cgroup = 0;
	return true;
}

/* The command of "lttctl record" waits for tracing to begin. Its life counts from then. */
static bool awaits_launch(const struct thread *thread)
{
	return !thread->charged && !thread->cpu && !strcmp(thread->comm, LAUNCHER_NAME);
}

/* The only place where time is counted, so none is missed or counted twice. */
void charge(struct model *model, struct thread *thread, enum state state, u64 until)
{
	bool on_cpu = thread->cpu && thread_is_real(thread) && model->sees_switches;
	struct call *call = &thread->call;
	u64 from = thread->since;

	if (until <= from)
		return;
	thread->since = until;
	if (awaits_launch(thread)) {
		thread->begin = until;
		return;
	}
	thread->charged = true;
	if (call->active && !call->cut) {
		call->times.in[state] += until - from;
		call->times.on_cpu += on_cpu ? until - from : 0;
	}

	from = MAX(from, model->from);
	until = MIN(until, model->to);
	if (until <= from)
		return;
	thread->times.in[state] += until - from;
	thread->times.on_cpu += on_cpu ? until - from : 0;
	if (thread->cpu)
		thread->cpu->times.in[state] += until - from;
	notify(model, span, thread, state, from, until);
}

/* Its syscalls, faults and traps are not recorded. */
static bool is_consumer(const struct model *model, const struct thread *thread)
{
	return thread->process && thread->process->pid == model->trace->consumer_pid;
}

/* Whether there is no syscall where the trace shows none. */
static bool sees_every_call(const struct model *model, const struct thread *thread)
{
	return model->sees_calls && !model->trace->filter_syscalls &&
	       !is_consumer(model, thread);
}

static enum state running_state(const struct model *model, const struct thread *thread)
{
	if (!model->sees_switches)
		return STATE_UNKNOWN;
	if (thread->depth)
		return frame_states[thread->frames[thread->depth - 1]];
	if (!thread->tid)
		return STATE_IDLE;
	if (thread->kernel)
		return STATE_OTHER_KERNEL;
	if (thread->from_user && thread_is_real(thread) && model->sees_user &&
	    sees_every_call(model, thread))
		return STATE_USER;
	return STATE_UNKNOWN;
}

/* Charges the time up to now to what the thread was last known to be doing. */
void settle(struct model *model, struct thread *thread)
{
	enum state state = STATE_UNKNOWN;

	if (thread->place == PLACE_DEAD)
		return;
	if (thread->place == PLACE_CPU)
		state = running_state(model, thread);
	else if (thread->place == PLACE_RUNQUEUE)
		state = STATE_RUNNABLE;
	else if (thread->place == PLACE_ASLEEP && model->sees_wakeups)
		state = STATE_BLOCKED;
	if (state == STATE_USER && thread->since < thread->leaving_until)
		charge(model, thread, STATE_OTHER_KERNEL, MIN(thread->leaving_until, model->now));
	charge(model, thread, state, model->now);
}

/* The same, given an event that can only occur in @frame. */
static void settle_in(struct model *model, struct thread *thread, enum frame frame)
{
	if (!thread->depth && model->sees_switches)
		charge(model, thread, frame_states[frame], model->now);
	else
		settle(model, thread);
}

static void push(struct thread *thread, enum frame frame)
{
	if (thread->depth < MAX_FRAMES)
		thread->frames[thread->depth++] = frame;
}

static bool pop(struct thread *thread, enum frame frame)
{
	for (int depth = thread->depth; depth--;) {
		if (thread->frames[depth] == frame) {
			thread->depth = depth;
			return true;
		}
	}
	return false;
}

void call_end(struct model *model, struct thread *thread, enum call_outcome outcome)
{
	struct call *call = &thread->call;

	if (!call->active)
		return;
	if (!call->cut) {
		call->end = model->now;
		call->blocked = thread->place == PLACE_ASLEEP;
	} else if (outcome != CALL_PENDING || !model->uncovered || call->end < model->gap_time) {
		/* Only the gap that ends the trace leaves a call pending. */
		outcome = CALL_CUT;
	}
	call->outcome = outcome;
	notify(model, call, thread, call);
	call->active = false;
}

static void call_begin(struct model *model, struct thread *thread,
		       const struct syscall *syscall, u64 time)
{
	struct call *call = &thread->call;

	call_end(model, thread, CALL_CUT);
	/* Field by field: for the whole, the compiler would use a slow "rep stos". */
	call->syscall = syscall;
	call->active = true;
	call->entered = false;
	call->child = false;
	call->cut = false;
	call->blocked = false;
	call->outcome = CALL_RETURNED;
	call->begin = time;
	call->end = 0;
	call->ret = 0;
	call->nr_registers = 0;
	memset(call->times.in, 0, sizeof(call->times.in));
	call->times.on_cpu = 0;
}

/* The thread is in a call whose entry the trace does not have. */
void call_assume(struct model *model, struct thread *thread, const struct syscall *syscall)
{
	/* Its exit might be dropped, and then the frame would never go. */
	if (!sees_every_call(model, thread))
		return;
	if (awaits_launch(thread))
		syscall = NULL;
	call_begin(model, thread, syscall, thread->since);
	thread->call.child = !syscall;
	thread->from_user = true;
	thread->depth = 0;
	push(thread, FRAME_SYSCALL);
}

/* From now on the thread may run without the trace showing it. */
void modes_forget(struct model *model, struct thread *thread)
{
	struct call *call = &thread->call;

	thread->depth = 0;
	thread->from_user = false;
	if (call->active && !call->cut) {
		call->cut = true;
		call->end = model->now;
		call->blocked = thread->place == PLACE_ASLEEP;
	}
}

/* An entry that can only be from user mode, which also mends the stack. */
static void leave_user(struct model *model, struct thread *thread)
{
	thread->from_user = true;
	settle(model, thread);
	thread->depth = 0;
	call_end(model, thread, CALL_CUT);
}

static void return_to_user(struct thread *thread)
{
	thread->depth = 0;
	thread->from_user = true;
	/* It may be a helper that the kernel started, and that has exec'ed. */
	thread->kernel = false;
}

static void syscall_entry(struct model *model, struct thread *thread, const struct event *event)
{
	leave_user(model, thread);
	call_begin(model, thread, event_syscall(event), model->now);
	thread->call.entered = true;
	if (model->sees_calls && thread_is_real(thread))
		push(thread, FRAME_SYSCALL);
	/* The next exit on this CPU could be any thread's. */
	if (!thread_is_real(thread) || !model->trace->has[EV_kernel_arch_syscall_exit])
		call_end(model, thread, CALL_CUT);
}

static void syscall_exit(struct model *model, struct thread *thread, const struct event *event)
{
	struct call *call = &thread->call;

	if (model->sees_calls)
		settle_in(model, thread, FRAME_SYSCALL);
	else
		settle(model, thread);
	if (!call->active || call->cut)
		call_begin(model, thread, event_syscall(event), model->now);
	call->ret = syscall_result(call->syscall, event_int(event, F_ret));
	call_end(model, thread, CALL_RETURNED);
	return_to_user(thread);
	thread->leaving_until = model->now + model->syscall_bias;
}

/* Those at the end that the event leaves out are 0. A 32-bit kernel sign-extends the others. */
static void learn_registers(const struct model *model, struct call *call,
			    const struct event *event)
{
	const u64 mask = model->trace->narrow ? G_MAXUINT32 : G_MAXUINT64;

	if (!call->active || !call->entered || call->cut)
		return;
	for (int i = 0; i < MAX_REGISTERS; i++)
		call->registers[i] = event_int(event, F_arg0 + i) & mask;
	call->nr_registers = MAX_REGISTERS;
}

static void enter(struct model *model, struct thread *thread, enum frame frame)
{
	settle(model, thread);
	push(thread, frame);
}

/* With no trap pair around it, a fault shows by itself that it left user mode. */
static void fault_entry(struct model *model, struct thread *thread, const struct event *event)
{
	if (!model->sees[EV_kernel_trap_entry] && event_int(event, F_user)) {
		thread->kernel = false;
		leave_user(model, thread);
	}
	enter(model, thread, FRAME_FAULT);
}

/* The interrupt that is being handled came from user mode, so nothing lies beneath it. */
static void user_tick(struct model *model, struct thread *thread)
{
	bool in_irq = thread->depth && thread->frames[thread->depth - 1] == FRAME_IRQ;

	settle(model, thread);
	call_end(model, thread, CALL_CUT);
	return_to_user(thread);
	if (in_irq)
		push(thread, FRAME_IRQ);
}

static bool leave(struct model *model, struct thread *thread, enum frame frame)
{
	settle_in(model, thread, frame);
	return pop(thread, frame);
}

void modes_event(struct model *model, struct thread *thread, const struct event *event)
{
	switch (event->type) {
	case EV_kernel_arch_syscall_entry:
		syscall_entry(model, thread, event);
		break;
	case EV_kernel_arch_syscall_exit:
		syscall_exit(model, thread, event);
		break;
	case EV_syscall_args:
	case EV_syscall_registers:
		learn_registers(model, &thread->call, event);
		break;
	case EV_kernel_trap_entry:
		leave_user(model, thread);
		push(thread, FRAME_TRAP);
		break;
	case EV_kernel_trap_exit:
		settle_in(model, thread, FRAME_TRAP);
		return_to_user(thread);
		break;
	case EV_kernel_user_return_entry:
		/* Since the exit of a syscall, a trap or its like, it has not left the kernel. */
		if (model->sees_calls && !model->trace->filter_syscalls &&
		    model->sees[EV_kernel_trap_entry])
			settle_in(model, thread, FRAME_RETURN);
		enter(model, thread, FRAME_RETURN);
		break;
	case EV_kernel_user_return_exit:
		/* The dump shows a call that has ended, if this work slept. */
		if (!leave(model, thread, FRAME_RETURN) && pop(thread, FRAME_SYSCALL))
			call_end(model, thread, CALL_CUT);
		/* The way out to user mode begins again. */
		if (!thread->depth)
			thread->leaving_until = model->now + model->syscall_bias;
		break;
	case EV_kernel_page_fault_entry:
		fault_entry(model, thread, event);
		break;
	case EV_kernel_page_fault_exit:
		leave(model, thread, FRAME_FAULT);
		break;
	case EV_kernel_irq_entry:
	case EV_irq_handler_entry:
		enter(model, thread, FRAME_IRQ);
		break;
	case EV_kernel_user_tick:
		user_tick(model, thread);
		break;
	case EV_kernel_irq_exit:
	case EV_irq_handler_exit:
		leave(model, thread, FRAME_IRQ);
		break;
	case EV_softirq_entry:
		enter(model, thread, FRAME_SOFTIRQ);
		break;
	case EV_softirq_exit:
		leave(model, thread, FRAME_SOFTIRQ);
		break;
	default:
		break;
	}
}

/* Half a pair would leave a frame open for good. An exit follows its entry. */
static bool see_pair(struct model *model, enum event_type entry)
{
	bool both = model->trace->has[entry] && model->trace->has[entry + 1];

	model->sees[entry] = both;
	model->sees[entry + 1] = both;
	return both;
}

void modes_init(struct model *model)
{
	model->sees_calls = see_pair(model, EV_kernel_arch_syscall_entry);
	/* Calls can be counted even where they cannot be timed. */
	model->sees[EV_kernel_arch_syscall_entry] = true;
	model->sees[EV_kernel_arch_syscall_exit] = true;
	/* Registers matter only for the files that they name. */
	model->sees[EV_syscall_args] = model->track_files;
	model->sees[EV_syscall_registers] = model->track_files;

	/* The trap pair says all that a tick could. */
	model->sees[EV_kernel_user_tick] = !see_pair(model, EV_kernel_trap_entry);
	see_pair(model, EV_kernel_page_fault_entry);
	see_pair(model, EV_kernel_user_return_entry);
	see_pair(model, EV_softirq_entry);
	if (!see_pair(model, EV_kernel_irq_entry) && state_is_measured(model, STATE_IRQ))
		see_pair(model, EV_irq_handler_entry);

	model->sees_user = model->sees[EV_kernel_trap_entry] ||
			   (state_is_measured(model, STATE_FAULT) &&
			    state_is_measured(model, STATE_IRQ) &&
			    state_is_measured(model, STATE_SOFTIRQ));
}
