/* SPDX-License-Identifier: GPL-2.0 */
/* The forms in which a profile is written. */
#ifndef LTTREPORT_PROFILE_COMMANDS_H
#define LTTREPORT_PROFILE_COMMANDS_H

#include "options.h"

/* The file flame.js. */
extern const char flame_js[];

void profile_main(const struct options *options);
void flamegraph_main(const struct options *options);
void pprof_main(const struct options *options);

#endif /* LTTREPORT_PROFILE_COMMANDS_H */
