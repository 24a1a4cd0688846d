/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_DIFF_H
#define LTTREPORT_DIFF_H

#include "options.h"

void diff_main(const struct options *options);

#endif /* LTTREPORT_DIFF_H */
