/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the names of open files and of mounts true. Names that are not full paths are ignored. */
#ifndef LTTREPORT_RENAMES_H
#define LTTREPORT_RENAMES_H

#include "model.h"

void follow_rename(struct model *model, const char *from, const char *to, bool exchange);
/* For an fs_attach or an fs_detach, which change the ways that the host has to files. */
void follow_mount(struct model *model, const struct event *event);
void follow_deletion(struct model *model, const char *name);

#endif /* LTTREPORT_RENAMES_H */
