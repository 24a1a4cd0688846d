/* SPDX-License-Identifier: GPL-2.0 */
/* The wire format of Protocol Buffers. Each function appends one field to @out. */
#ifndef LTTREPORT_PROTOBUF_H
#define LTTREPORT_PROTOBUF_H

#include "util.h"

/* For a field of any unsigned type, an int32, an int64, a bool or an enum. */
void protobuf_number(GString *out, unsigned int field, u64 value);
/* @text is UTF-8. */
void protobuf_string(GString *out, unsigned int field, const char *text);
/* For a message or a string that was built apart. This frees @message. */
void protobuf_message(GString *out, unsigned int field, GString *message);

/* For one that is built in place. Append its contents, then pass the result to protobuf_end(). */
size_t protobuf_begin(GString *out, unsigned int field);
void protobuf_end(GString *out, size_t start);

/*
 * Formats that send a value once and then refer to it need an id for each value.
 * Sets *@id to that of @key in @ids, counting from 1. Returns whether it is new.
 */
bool protobuf_intern(GHashTable *ids, const void *key, u64 *id);

#endif /* LTTREPORT_PROTOBUF_H */
