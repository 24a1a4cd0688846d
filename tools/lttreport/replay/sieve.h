/* SPDX-License-Identifier: GPL-2.0 */
/* Makes an index while a model reads a trace. */
#ifndef LTTREPORT_SIEVE_H
#define LTTREPORT_SIEVE_H

#include "input/index/place.h"
#include "model/model.h"

struct sieve;

/* NULL if no index can be written. There is a seek point every @step ns, where possible. */
struct sieve *sieve_new(struct model *model, const struct index_place *place, u64 step);
/* In place of model_step(). */
void sieve_step(struct sieve *sieve, const struct event *event);
/* After the trace's last event. This saves the index, and frees the sieve. */
void sieve_finish(struct sieve *sieve);

#endif /* LTTREPORT_SIEVE_H */
