/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libkdumpfile, loaded only when a dump needs it. It brings eight more libraries,
 * which would slow down every command and stay in every session's daemon.
 */
#ifndef LTTCTL_LIBKDUMP_H
#define LTTCTL_LIBKDUMP_H

#include <libkdumpfile/kdumpfile.h>

/* libkdump.read is kdump_read(), and so on, once libkdump_load() has succeeded. */
extern struct libkdump {
	typeof(&kdump_new) new;
	typeof(&kdump_free) free;
	typeof(&kdump_get_err) get_err;
	typeof(&kdump_get_attr) get_attr;
	typeof(&kdump_set_attr) set_attr;
	typeof(&kdump_open_fdset) open_fdset;
	typeof(&kdump_read) read;
	typeof(&kdump_bmp_find_set) bmp_find_set;
	typeof(&kdump_bmp_find_clear) bmp_find_clear;
	typeof(&kdump_d32toh) d32toh;
	typeof(&kdump_d64toh) d64toh;
} libkdump;

int libkdump_load(void);

#endif
