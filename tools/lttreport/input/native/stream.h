/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTREPORT_NATIVE_STREAM_H
#define LTTREPORT_NATIVE_STREAM_H

#include "skim.h"

struct stream *native_stream_open(struct trace *trace, const struct chunk *chunk,
				  const struct chunk_file *file, const struct skim *skim);

#endif /* LTTREPORT_NATIVE_STREAM_H */
