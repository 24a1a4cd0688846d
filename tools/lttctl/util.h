/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTTCTL_UTIL_H
#define LTTCTL_UTIL_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

typedef uint32_t u32;
typedef uint64_t u64;

#define __printf(string, first)	__attribute__((format(printf, string, first)))
#define __noreturn		__attribute__((noreturn))
#define __packed		__attribute__((packed))
#define __maybe_unused		__attribute__((unused))

#define ARRAY_SIZE(array)	(sizeof(array) / sizeof((array)[0]))
#define DIV_ROUND_UP(n, d)	(((n) + (d) - 1) / (d))

#define KIB			((u64)1 << 10)
#define MIB			((u64)1 << 20)
#define NSEC_PER_MSEC		((u64)1000000)
#define NSEC_PER_SEC		((u64)1000000000)

static inline u64 min_u64(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max_u64(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* CLOCK_MONOTONIC, the clock of the trace. */
u64 now_ns(void);

/* A timeout for poll(). UINT64_MAX is no deadline. */
int ms_until(u64 deadline);

/* These do all of it, or set errno (ENODATA at the end of a file) and give -1. */
int read_at(int fd, void *data, size_t size, u64 offset);
int write_at(int fd, const void *data, size_t size, u64 offset);

/* Close a descriptor unless it is -1, and make it so. Keeps errno. */
void close_fd(int *fd);

/* Copy as much as fits; the result is always a string. */
void copy_string(char *to, const char *from, size_t size);

/* The first line of a file, without its newline. False if there is none. */
bool read_line(const char *path, char *line, int size);

#endif
