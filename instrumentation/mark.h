/* SPDX-License-Identifier: GPL-2.0 */
/* Notes from user space. */

LTT_EVENT(ltt_mark, LTT_SCOPE_ALL,
	"The text of 'lttctl mark'",
	TP_PROTO(const char *text),
	TP_ARGS(text),
	ltt_string(text, text))
