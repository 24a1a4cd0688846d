/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_HINDSIGHT_H
#define LTTREPORT_HINDSIGHT_H

#include "input/splice.h"
#include "model/model.h"

struct hindsight;

/* Reads @splice up to the end of its first dump, for the benefit of @model. */
struct hindsight *hindsight_gather(struct model *model, struct splice *splice);
/* Gives the model what held by now. Returns the sequence number that is next due. */
u64 hindsight_apply(struct hindsight *hindsight, struct model *model);
void hindsight_free(struct hindsight *hindsight);

#endif /* LTTREPORT_HINDSIGHT_H */
