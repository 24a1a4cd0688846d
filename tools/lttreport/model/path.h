/* SPDX-License-Identifier: GPL-2.0 */
/* Paths as text. A full one begins with "/", or with "<TYPE MAJOR:MINOR>/"; see mounts.h. */
#ifndef LTTREPORT_PATH_H
#define LTTREPORT_PATH_H

#include "util.h"

/* The first slash of a full path; NULL for any other text. */
const char *path_start(const char *path);
/* What follows @top in @path: "" or "/...". NULL if @path is not at or below @top. */
const char *path_below(const char *path, const char *top);
/* What @path is called once @from is at @to, for g_free(); NULL if it is not at or below @from. */
char *path_moved(const char *path, const char *from, const char *to);
/* Sets @out to @name as seen from @base, which is NULL if it is not known. */
void path_join(GString *out, const char *base, const char *name);

#endif /* LTTREPORT_PATH_H */
