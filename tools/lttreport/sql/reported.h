/* SPDX-License-Identifier: GPL-2.0 */
/* The tables that are a report's own, so that the two cannot disagree. */
#ifndef LTTREPORT_REPORTED_H
#define LTTREPORT_REPORTED_H

#include "report/report.h"
#include "rows.h"

/* Hands @sink the array in @report's JSON that has the table's name. */
void reported_rows(const struct fleet *fleet, const struct report *report, const GPtrArray *parts,
		   enum table_id table, const struct row_sink *sink);

#endif /* LTTREPORT_REPORTED_H */
