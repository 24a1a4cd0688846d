/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FUZZ_LTTCTL_H
#define FUZZ_LTTCTL_H

#include <stdio.h>

#include "fuzz.h"

/* What the one session's daemon answers. */
extern struct input daemon_answer;

/* Fails unless the file is a run of whole packets. */
void assert_whole_packets(const char *path);

int __wrap_ioctl(int fd, unsigned long request, void *argument);
FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);
int __wrap_fdatasync(int fd);
int __wrap_fsync(int fd);

#endif
