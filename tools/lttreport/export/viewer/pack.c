// SPDX-License-Identifier: GPL-2.0
#define ZLIB_CONST
#include <zlib.h>

#include "output/text.h"
#include "pack.h"

/* A higher level takes several times as long, to save a few percent. */
#define LEVEL	5
#define CHUNK	(1 << 16)

/* In a column of text. Any other code is the number of an earlier word, counted from 1, plus 1. */
enum { CODE_NONE, CODE_NEW_WORD };

struct column {
	const char *name;
	enum coding { CODING_NUMBER, CODING_STEP, CODING_TEXT } coding;
	GString *bytes;
	s64 least, most;

	s64 previous;		/* value, with CODING_STEP */
	s64 code;		/* the last one in @bytes */
	u64 repeats;		/* of that, which are not yet in @bytes */

	GHashTable *codes;	/* by word */
	GString *words;		/* as the members of a JSON array */
};

struct sheet {
	const char *name;
	u64 origin;
	u32 rows;
	GArray *columns;
	unsigned int next;	/* column of this row */
};

struct pack {
	u64 origin;
	GPtrArray *sheets;
};

static void column_clear(void *data)
{
	struct column *column = data;

	g_string_free(column->bytes, true);
	g_string_free(column->words, true);
	g_hash_table_unref(column->codes);
}

static void sheet_free(void *sheet)
{
	g_array_unref(((struct sheet *)sheet)->columns);
	g_free(sheet);
}

struct pack *pack_new(u64 origin)
{
	return g_memdup2(&(struct pack){ origin, g_ptr_array_new_with_free_func(sheet_free) },
			 sizeof(struct pack));
}

void pack_free(struct pack *pack)
{
	g_ptr_array_unref(pack->sheets);
	g_free(pack);
}

struct sheet *pack_sheet(struct pack *pack, const char *name)
{
	struct sheet *sheet = g_new0(struct sheet, 1);

	sheet->name = name;
	sheet->origin = pack->origin;
	sheet->columns = g_array_new(false, false, sizeof(struct column));
	g_array_set_clear_func(sheet->columns, column_clear);
	g_ptr_array_add(pack->sheets, sheet);
	return sheet;
}

void sheet_row(struct sheet *sheet)
{
	sheet->rows++;
	sheet->next = 0;
}

u32 sheet_rows(const struct sheet *sheet)
{
	return sheet->rows;
}

void sheet_clear(struct sheet *sheet)
{
	g_array_set_size(sheet->columns, 0);
	sheet->rows = 0;
}

static void add_column(struct sheet *sheet, const char *name, enum coding coding)
{
	const struct column column = {
		.name = name,
		.coding = coding,
		.bytes = g_string_new(NULL),
		.codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.words = g_string_new(NULL),
	};

	g_array_append_val(sheet->columns, column);
}

static inline struct column *next_column(struct sheet *sheet, const char *name, enum coding coding)
{
	if (G_UNLIKELY(sheet->next == sheet->columns->len))
		add_column(sheet, name, coding);
	return &g_array_index(sheet->columns, struct column, sheet->next++);
}

/* Seven bits to a byte, the lowest first. */
static void put_token(GString *bytes, u64 token)
{
	for (; token >= 0x80; token >>= 7)
		*text_grow(bytes, 1) = (char)(token | 0x80);
	*text_grow(bytes, 1) = (char)token;
}

/* A token's two lowest bits say what the rest is: a count of repeats, a code, or minus a code. */
enum { TOKEN_REPEAT, TOKEN_PLUS, TOKEN_MINUS };

static void end_repeats(struct column *column)
{
	if (column->repeats)
		put_token(column->bytes, column->repeats << 2 | TOKEN_REPEAT);
	column->repeats = 0;
}

static void put_code(struct column *column, s64 value, s64 code)
{
	column->least = MIN(column->least, value);
	column->most = MAX(column->most, value);
	if (code == column->code) {
		column->repeats++;
		return;
	}
	end_repeats(column);
	column->code = code;
	put_token(column->bytes,
		  code < 0 ? -(u64)code << 2 | TOKEN_MINUS : (u64)code << 2 | TOKEN_PLUS);
}

void sheet_number(struct sheet *sheet, const char *name, s64 value)
{
	put_code(next_column(sheet, name, CODING_NUMBER), value, value);
}

void sheet_counter(struct sheet *sheet, const char *name, s64 value)
{
	struct column *column = next_column(sheet, name, CODING_STEP);

	put_code(column, value, (s64)((u64)value - (u64)column->previous));
	column->previous = value;
}

void sheet_time(struct sheet *sheet, const char *name, u64 time)
{
	sheet_counter(sheet, name, (s64)(time - sheet->origin));
}

static void put_word(struct column *column, const char *word,
		     void (*as_json)(GString *, const char *))
{
	const unsigned int code =
		word ? GPOINTER_TO_UINT(g_hash_table_lookup(column->codes, word)) : CODE_NONE;
	const unsigned int count = g_hash_table_size(column->codes);

	if (code || !word) {
		put_code(column, count, code);
		return;
	}
	g_hash_table_insert(column->codes, g_strdup(word), GUINT_TO_POINTER(count + 2));
	as_json(text_add(column->words, count ? "," : ""), word);
	put_code(column, count + 1, CODE_NEW_WORD);
}

void sheet_text(struct sheet *sheet, const char *name, const char *raw)
{
	put_word(next_column(sheet, name, CODING_TEXT), raw, text_json);
}

void sheet_escaped(struct sheet *sheet, const char *name, const char *escaped)
{
	put_word(next_column(sheet, name, CODING_TEXT), escaped, text_json_escaped);
}

void pack_layout(struct pack *pack, GString *json)
{
	static const char *const codings[] = { "number", "step", "text" };

	text_add(json, "[");
	for (unsigned int i = 0; i < pack->sheets->len; i++) {
		const struct sheet *sheet = pack->sheets->pdata[i];

		g_string_append_printf(json, "%s\n{\"name\":\"%s\",\"rows\":%u,\"columns\":[",
				       i ? "," : "", sheet->name, sheet->rows);
		for (unsigned int j = 0; j < sheet->columns->len; j++) {
			struct column *column = &g_array_index(sheet->columns, struct column, j);

			end_repeats(column);
			g_string_append_printf(json, "%s\n{\"name\":\"%s\",\"coding\":\"%s\",",
					       j ? "," : "", column->name, codings[column->coding]);
			g_string_append_printf(json, "\"least\":%lld,\"most\":%lld,", column->least,
					       column->most);
			g_string_append_printf(json, "\"bytes\":%zu,\"words\":%zu}",
					       column->bytes->len, column->words->len);
		}
		text_add(json, "]}");
	}
	text_add(json, "]");
}

struct writer {
	FILE *file;
	z_stream stream;
	int state, saved;	/* of base64 */
};

/* Each column begins a block of its own, so that it gets its own Huffman codes. */
static void write_deflated(struct writer *writer, const GString *bytes, int flush)
{
	static u8 deflated[CHUNK];
	static char encoded[2 * CHUNK];
	z_stream *stream = &writer->stream;

	stream->next_in = (const u8 *)bytes->str;
	stream->avail_in = bytes->len;
	do {
		stream->next_out = deflated;
		stream->avail_out = CHUNK;
		deflate(stream, flush);
		fwrite(encoded, 1, g_base64_encode_step(deflated, CHUNK - stream->avail_out, false,
							encoded, &writer->state, &writer->saved),
		       writer->file);
	} while (!stream->avail_out);
}

void pack_write(const struct pack *pack, const GString *tail, FILE *file)
{
	struct writer writer = { .file = file };
	char last[8];

	if (deflateInit(&writer.stream, LEVEL) != Z_OK)
		die("out of memory");
	for (unsigned int i = 0; i < pack->sheets->len; i++) {
		const GArray *columns = ((const struct sheet *)pack->sheets->pdata[i])->columns;

		for (unsigned int j = 0; j < columns->len; j++) {
			const struct column *column = &g_array_index(columns, struct column, j);

			write_deflated(&writer, column->bytes, Z_BLOCK);
			write_deflated(&writer, column->words, Z_BLOCK);
		}
	}
	write_deflated(&writer, tail, Z_FINISH);
	deflateEnd(&writer.stream);
	fwrite(last, 1, g_base64_encode_close(false, last, &writer.state, &writer.saved), file);
}
