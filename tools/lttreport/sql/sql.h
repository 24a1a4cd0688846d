/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_SQL_H
#define LTTREPORT_SQL_H

#include "options.h"

void sql_main(const struct options *given);
/* For --help. */
void sql_list_tables(void);
/* lttreport export --format sqlite */
void sqlite_main(const struct options *options);

#endif /* LTTREPORT_SQL_H */
