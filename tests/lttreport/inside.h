/* SPDX-License-Identifier: GPL-2.0 */
/* The linker's --wrap sends calls to the second of each pair, which may call the first. */
#ifndef TESTS_INSIDE_H
#define TESTS_INSIDE_H

#include "input/reader.h"

struct reader *__real_reader_open(struct trace *trace, const struct window *window);
struct reader *__wrap_reader_open(struct trace *trace, const struct window *window);
u64 __wrap_trace_index_limit(const struct trace *trace);
int __real_main(int argc, char **argv);
int __wrap_main(int argc, char **argv);

#endif /* TESTS_INSIDE_H */
