/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arguments of the call that a thread is in, gathered from the events within it.
 *
 * Where the trace has the call's registers and its signature, those give every
 * argument in its place, and other events fill in what the pointers point to.
 * Otherwise the most telling event stands for the arguments; see describe.h.
 */
#ifndef LTTREPORT_CALL_TEXT_H
#define LTTREPORT_CALL_TEXT_H

#include "argument.h"
#include "describe.h"

struct call_text {
	struct description description;
	enum rank rank;

	const struct signature *signature;	/* NULL unless the registers have come */
	struct argument arguments[MAX_REGISTERS];
	unsigned int count;
	GPtrArray *peers;	/* of its datagrams, each once */
	bool peers_are_sources, peers_are_shown;
	bool finished;
};

struct call_text *call_text_new(void);
void call_text_free(struct call_text *text);
void call_text_reset(struct call_text *text);
/* Copies the arguments. @to has been reset, and @from is not finished. */
void call_text_copy(struct call_text *to, const struct call_text *from);

/* Whether an event of this type can add to a call's text. */
bool call_text_takes(enum event_type type);
/* From an observer, for such an event while the thread's call is active. */
void call_text_add(struct call_text *text, struct model *model, struct thread *thread,
		   const struct event *event);
/* Completes the description. False if nothing is known of the arguments. */
bool call_text_finish(struct call_text *text, const struct model *model,
		      const struct thread *thread, const struct call *call);
/* After that: the arguments as a JSON array. */
void call_text_json(GString *out, const struct call_text *text);

#endif /* LTTREPORT_CALL_TEXT_H */
