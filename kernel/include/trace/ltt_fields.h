/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The fields of an ltt event.
 *
 * A field expands to a tuple, (kind, name, value, ...). LTT_EACH(op, fields...)
 * calls ltt_<op>_<kind>(name, value, ...) on each, so one list can be turned
 * into a structure, a serializer or a description.
 */
#ifndef _TRACE_LTT_FIELDS_H
#define _TRACE_LTT_FIELDS_H

#define ltt_int(type, name, value)	(number, name, value, type, 10, NULL)
#define ltt_hex(type, name, value)	(number, name, value, type, 16, NULL)
#define ltt_oct(type, name, value)	(number, name, value, type, 8, NULL)
#define ltt_enum(type, labels, name, value) (number, name, value, type, 10, labels)
/* A string of under @size bytes. */
#define ltt_text(name, value, size)	(text, name, value, size)
#define ltt_string(name, value)		(text, name, value, PATH_MAX)
/* All TASK_COMM_LEN bytes of a thread's name, which is faster than a string. */
#define ltt_comm(name, value)		(comm, name, value)
/* From a struct ltt_argv: name_truncated, name_length, and the strings. */
#define ltt_argv(name, value)		(argv, name, value)

#define LTT_EACH(op, ...)		LTT_JOIN(op, LTT_NOTHING, __VA_ARGS__)
#define LTT_JOIN(op, separator, ...)					\
	LTT_PICK(__VA_ARGS__, LTT_MAP17,				\
		 LTT_MAP16, LTT_MAP15, LTT_MAP14, LTT_MAP13,		\
		 LTT_MAP12, LTT_MAP11, LTT_MAP10, LTT_MAP9, LTT_MAP8,	\
		 LTT_MAP7, LTT_MAP6, LTT_MAP5, LTT_MAP4, LTT_MAP3,	\
		 LTT_MAP2, LTT_MAP1)(op, separator, __VA_ARGS__)

#define LTT_NOTHING()
#define LTT_BLANK()			" "
#define LTT_COMMA()			LTT_UNPACK(LTT_NOTHING(), LTT_NOTHING())

#define LTT_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, map, ...) map
#define LTT_UNPACK(...)			__VA_ARGS__
#define LTT_CALL(op, kind, ...)		ltt_##op##_##kind(__VA_ARGS__)
#define LTT_EXPAND(...)			LTT_CALL(__VA_ARGS__)
#define LTT_APPLY(op, field)		LTT_EXPAND(op, LTT_UNPACK field)
#define LTT_LINK(op, s, f, ...)		LTT_UNPACK(LTT_APPLY(op, f) s() __VA_ARGS__)

#define LTT_MAP1(op, s, f)	LTT_APPLY(op, f)
#define LTT_MAP2(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP1(op, s, __VA_ARGS__))
#define LTT_MAP3(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP2(op, s, __VA_ARGS__))
#define LTT_MAP4(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP3(op, s, __VA_ARGS__))
#define LTT_MAP5(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP4(op, s, __VA_ARGS__))
#define LTT_MAP6(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP5(op, s, __VA_ARGS__))
#define LTT_MAP7(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP6(op, s, __VA_ARGS__))
#define LTT_MAP8(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP7(op, s, __VA_ARGS__))
#define LTT_MAP9(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP8(op, s, __VA_ARGS__))
#define LTT_MAP10(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP9(op, s, __VA_ARGS__))
#define LTT_MAP11(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP10(op, s, __VA_ARGS__))
#define LTT_MAP12(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP11(op, s, __VA_ARGS__))
#define LTT_MAP13(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP12(op, s, __VA_ARGS__))
#define LTT_MAP14(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP13(op, s, __VA_ARGS__))
#define LTT_MAP15(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP14(op, s, __VA_ARGS__))
#define LTT_MAP16(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP15(op, s, __VA_ARGS__))
#define LTT_MAP17(op, s, f, ...)	LTT_LINK(op, s, f, LTT_MAP16(op, s, __VA_ARGS__))

/*
 * The operations that make a TRACE_EVENT. Strings are cut so that two fit in a
 * page of ftrace's ring buffer; the tracer's own records keep them whole.
 */
#define LTT_FTRACE_TEXT_MAX		1920

#define ltt_ftrace_field_number(name, value, type, ...)	__field(type, name)
#define ltt_ftrace_field_text(name, value, max)				\
	__dynamic_array(char, name, strnlen(value, MIN(max, LTT_FTRACE_TEXT_MAX) - 1) + 1)
#define ltt_ftrace_field_argv(name, value)				\
	__dynamic_array(char, name, clamp((value)->size, 1, LTT_FTRACE_TEXT_MAX))

#define ltt_ftrace_assign_number(name, value, ...)	{ __entry->name = (value); }
#define ltt_ftrace_assign_text(name, value, max)			\
	strscpy(__get_str(name), value, __get_dynamic_array_len(name));
#define ltt_ftrace_assign_argv(name, value)				\
	ltt_argv_join(__get_str(name), value, __get_dynamic_array_len(name));

#define ltt_ftrace_format_number(name, value, type, base, labels)	\
	#name "=" LTT_PRI_##type(LTT_FORMAT_##base)
#define ltt_ftrace_format_text(name, ...)		#name "=%s"
#define ltt_ftrace_format_argv(name, ...)		#name "=%s"

#define ltt_ftrace_value_number(name, ...)		(__entry->name)
#define ltt_ftrace_value_text(name, ...)		__get_str(name)
#define ltt_ftrace_value_argv(name, ...)		__get_str(name)

/* Each type has its own conversion: perf and trace-cmd do not extend a cast's sign. */
#define LTT_PRI_u8(format)		format("", "u")
#define LTT_PRI_s8(format)		format("", "d")
#define LTT_PRI_u16(format)		format("", "u")
#define LTT_PRI_s16(format)		format("", "d")
#define LTT_PRI_u32(format)		format("", "u")
#define LTT_PRI_s32(format)		format("", "d")
#define LTT_PRI_u64(format)		format("ll", "u")
#define LTT_PRI_s64(format)		format("ll", "d")

#define LTT_FORMAT_8(length, decimal)	"0%" length "o"
#define LTT_FORMAT_10(length, decimal)	"%" length decimal
#define LTT_FORMAT_16(length, decimal)	"0x%" length "x"
#define LTT_PRINTK(...)			TP_printk(__VA_ARGS__)

#endif /* _TRACE_LTT_FIELDS_H */
