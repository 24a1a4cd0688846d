// SPDX-License-Identifier: GPL-2.0
#include "protobuf.h"

#define MAX_VARINT	10

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

/* Returns the number of bytes. */
static size_t encode(char *bytes, u64 value)
{
	size_t length = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[length++] = (char)(value | 0x80);
	bytes[length++] = (char)value;
	return length;
}

static void put_key_and_value(GString *out, unsigned int key, u64 value)
{
	char bytes[2 * MAX_VARINT];
	const size_t length = encode(bytes, key);

	text_add_len(out, bytes, length + encode(bytes + length, value));
}

static void put_bytes(GString *out, unsigned int field, const char *bytes, size_t length)
{
	put_key_and_value(out, field << 3 | WIRE_BYTES, length);
	text_add_len(out, bytes, length);
}

void protobuf_number(GString *out, unsigned int field, u64 value)
{
	put_key_and_value(out, field << 3 | WIRE_VARINT, value);
}

void protobuf_string(GString *out, unsigned int field, const char *text)
{
	put_bytes(out, field, text, strlen(text));
}

void protobuf_message(GString *out, unsigned int field, GString *message)
{
	put_bytes(out, field, message->str, message->len);
	g_string_free(message, true);
}

/* This leaves one byte for the length, which is enough for most messages. */
size_t protobuf_begin(GString *out, unsigned int field)
{
	put_key_and_value(out, field << 3 | WIRE_BYTES, 0);
	return out->len;
}

void protobuf_end(GString *out, size_t start)
{
	char bytes[MAX_VARINT];
	const size_t length = encode(bytes, out->len - start);

	out->str[start - 1] = bytes[0];
	if (length > 1)
		g_string_insert_len(out, start, bytes + 1, length - 1);
}

bool protobuf_intern(GHashTable *ids, const void *key, u64 *id)
{
	*id = GPOINTER_TO_UINT(g_hash_table_lookup(ids, key));
	if (*id)
		return false;
	*id = g_hash_table_size(ids) + 1;
	return g_hash_table_insert(ids, (void *)key, GUINT_TO_POINTER(*id));
}
