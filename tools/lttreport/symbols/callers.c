// SPDX-License-Identifier: GPL-2.0
#include "callers.h"

/* Of a thread's latest call. */
struct origin {
	u64 entered, ip;
	const struct site *site;	/* or NULL */
	u64 stack_time;
	GPtrArray *stack;
};

struct callers {
	struct host *host;
	struct resolver *resolver;
	GArray *origins;		/* by serial */
	GPtrArray *texts;
	char *caller;
};

static struct origin *origin_of(const struct callers *callers, const struct thread *thread)
{
	return thread_slot(callers->origins, struct origin, thread);
}

static void on_event(void *data, struct thread *thread, const struct event *event)
{
	const struct callers *callers = data;
	const unsigned int given = callers->host->options->given;
	struct origin *origin;

	if (!thread || !thread_is_real(thread) || event->time > callers->host->model->to)
		return;
	if (event->type == EV_kernel_arch_syscall_entry && given & OPT_IP) {
		origin = origin_of(callers, thread);
		origin->entered = event->time;
		origin->ip = event_int(event, F_ip);
		origin->site = resolver_locate(callers->resolver, thread, origin->ip);
	} else if ((event->type == EV_stack_call || event->type == EV_stack_switch) &&
		   given & OPT_STACKS && thread->call.active) {
		origin = origin_of(callers, thread);
		origin->stack = origin->stack ?: g_ptr_array_new();
		origin->stack_time = event->time;
		resolver_unwind(callers->resolver, event, origin->stack);
	}
}

static void on_gone(void *data, struct thread *thread)
{
	g_clear_pointer(&origin_of(data, thread)->stack, g_ptr_array_unref);
}

struct callers *callers_watch(struct host *host, struct resolver *resolver)
{
	static const struct observer observer = { .event = on_event, .gone = on_gone };
	struct callers *callers = g_new0(struct callers, 1);
	const bool *has = host->trace->has;

	if (host->options->given & OPT_STACKS && !has[EV_stack_call] && !has[EV_stack_switch])
		die("%s has no stacks of calls; record it with --stacks", host->trace->path);
	callers->host = host;
	callers->resolver = resolver;
	callers->origins = g_array_new(false, true, sizeof(struct origin));
	callers->texts = g_ptr_array_new_with_free_func(g_free);
	model_watch(host->model, &observer, callers);
	return callers;
}

/* Its offset is that of the last byte of a call, and people expect that of the return address. */
static char *describe_site(const struct site *site, bool lines)
{
	const char *source = lines ? site_source(site) : NULL;
	GString *text = g_string_new(site->function);

	if (!site->object)
		g_string_assign(text, site_label(site));
	else if (site->function)
		g_string_append_printf(text, "+%#llx (%s)", site->offset + 1, site->object);
	else
		g_string_append_printf(text, "%s+%#llx", site->object, site->offset + 1);
	if (source)
		text_add(text_add(text, " "), source);
	return g_string_free(text, false);
}

void callers_describe(struct callers *callers, struct line *line)
{
	const bool lines = callers->host->options->given & OPT_SOURCE;
	const struct call *call = line->call;
	const struct origin *origin;

	if (!call || !thread_is_real(line->thread))
		return;
	origin = origin_of(callers, line->thread);
	if (call->entered && origin->entered == call->begin && origin->ip) {
		g_free(callers->caller);
		callers->caller = origin->site ? describe_site(origin->site, lines) : NULL;
		line->ip = origin->ip;
		line->caller = callers->caller;
	}
	if (!origin->stack || origin->stack_time < call->begin)
		return;
	g_ptr_array_set_size(callers->texts, 0);
	for (unsigned int i = 0; i < origin->stack->len; i++)
		g_ptr_array_add(callers->texts, describe_site(origin->stack->pdata[i], lines));
	g_ptr_array_add(callers->texts, NULL);
	line->stack = (char *const *)callers->texts->pdata;
}
