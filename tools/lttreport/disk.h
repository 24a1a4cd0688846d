/* SPDX-License-Identifier: GPL-2.0 */
/* Files and directories whose every failure ends the program. */
#ifndef LTTREPORT_DISK_H
#define LTTREPORT_DISK_H

#include "util.h"

FILE *file_create(const char *path);
void file_close(FILE *file, const char *path);
void file_write(const char *path, const void *data, size_t size);
void directory_create(const char *path);
GPtrArray *directory_list(const char *path);

#endif /* LTTREPORT_DISK_H */
