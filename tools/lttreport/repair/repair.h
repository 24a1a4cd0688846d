/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_REPAIR_H
#define LTTREPORT_REPAIR_H

#include "options.h"

void repair_main(const struct options *options);

#endif /* LTTREPORT_REPAIR_H */
