/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_EXPORT_H
#define LTTREPORT_EXPORT_H

#include "report/report.h"

void html_main(const struct options *options);
void lttng_main(const struct options *options);
void perfetto_main(const struct options *options);
void perfetto_proto_main(const struct options *options);
void plain_main(const struct options *options);
void svg_main(const struct options *options);

#endif /* LTTREPORT_EXPORT_H */
