/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Values as people type them on a command line, for lttctl and lttreport alike.
 * Like all of lib/, this needs only libc and prints nothing.
 *
 * The parsers return 0, -EINVAL if the text is not such a value, or -ERANGE.
 */
#ifndef LTT_LIB_VALUES_H
#define LTT_LIB_VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* Sizes and durations lie below this, so that two can be added. */
#define VALUE_LIMIT	((uint64_t)1 << 62)

/* Decimal digits and nothing else. */
int value_parse_number(const char *text, uint64_t min, uint64_t max, uint64_t *number);

/* 4096, 4M, 4m, 4MB, 4MiB, 1.5G, "64 kB". Units are powers of 1024. */
int value_parse_size(const char *text, uint64_t *bytes);

/* 500us, 10MS, 1.5s, 2min, 1h, 1d. A number with no unit counts in @bare_unit ns. */
int value_parse_duration(const char *text, uint64_t bare_unit, uint64_t *ns);

/* Takes the next word off a list separated by commas or white space; NULL at its end. */
char *value_next_word(char **list);

/*
 * A copy of @path in which a leading ~ is the home directory, since the shell
 * does not expand --output=~/x. The caller frees it. NULL if memory runs out.
 */
char *value_expand_path(const char *path);

/* "-" stands for standard output, and so never names a file or a directory. */
bool value_is_stdout(const char *path);

#define VALUE_STDOUT_IS_NO_DIRECTORY \
	"'-o -' means standard output, and this writes a directory; for one of that name, say './-'"

#endif /* LTT_LIB_VALUES_H */
