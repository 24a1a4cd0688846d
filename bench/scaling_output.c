// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <unistd.h>

#include "error.h"
#include "scaling_output.h"
#include "trace.h"

/* Any descriptor will do, since scaling.c stands in for ioctl(). */
#define DEVICE	0

static struct dir top, dir;
static struct trace trace;

void output_open(const char *parent, uint32_t nr_cpus, const char *metadata)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/ltt-scaling-%d", parent, getpid());
	die_on_error(dir_create(&top, path) || dir_create_child(&dir, &top, "trace") ||
		     trace_init(&trace, nr_cpus, false) || trace_begin(&trace, &dir, metadata));
}

void output_save(struct ltt_packet *header, const void *events)
{
	die_on_error(trace_save(&trace, header, events, DEVICE));
}

void output_close(void)
{
	trace_free(&trace);
	dir_close(&dir);
	die_on_error(dir_remove_trace(&top, "trace"));
	dir_abandon(&top);
}
