/* SPDX-License-Identifier: GPL-2.0 */
/* Values as people type them, with a message for each mistake. Each returns 0, or fails. */
#ifndef LTTCTL_PARSE_H
#define LTTCTL_PARSE_H

#include "util.h"

int parse_number(const char *text, u64 min, u64 max, u64 *number);

/* 4096, 4M, 4m, 4MB, 4MiB, 1.5G: units are powers of 1024. */
int parse_size(const char *text, u64 *bytes);

/* 500us, 10ms, 1.5s, 2min, 1h, 1d. A bare number is in seconds. */
int parse_duration(const char *text, u64 *ns);

/* 11, SEGV, sigsegv. */
int parse_signal(const char *text, u64 *number);

/* A number, or a name in /etc/passwd. */
int parse_user(const char *text, u64 *uid);

#endif
