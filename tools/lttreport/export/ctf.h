/* SPDX-License-Identifier: GPL-2.0 */
/* Writes CTF 1.8 in the plainest form that babeltrace 1, 2 and Trace Compass share. */
#ifndef LTTREPORT_CTF_H
#define LTTREPORT_CTF_H

#include "util.h"

struct ctf;

struct ctf *ctf_create(const char *directory, u64 begin);
/*
 * Returns the id of a new class. @fields is words such as "i:fd s:name", where
 * i stands for an int, l for an s64 and s for a string.
 */
unsigned int ctf_declare(struct ctf *ctf, const char *name, const char *fields);
void ctf_env(struct ctf *ctf, const char *key, const char *value);
void ctf_env_int(struct ctf *ctf, const char *key, int value);

/* An event is begun, and then given each of its fields in turn. */
void ctf_event(struct ctf *ctf, unsigned int cpu, u64 time, unsigned int id);
void ctf_number(struct ctf *ctf, s64 value);
void ctf_string(struct ctf *ctf, const char *raw);
/* @count events were lost between the CPU's last one and @time. */
void ctf_lose(struct ctf *ctf, unsigned int cpu, u64 time, u64 count);

/* @epoch is the time since 1970 at which the clock read 0. */
void ctf_close(struct ctf *ctf, u64 end, s64 epoch);

#endif /* LTTREPORT_CTF_H */
