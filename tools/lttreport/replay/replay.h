/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_REPLAY_H
#define LTTREPORT_REPLAY_H

#include "model/model.h"

/* Takes each model through its own trace, all of them in one order of time. */
void replay(struct model *const *models, unsigned int count);

#endif /* LTTREPORT_REPLAY_H */
