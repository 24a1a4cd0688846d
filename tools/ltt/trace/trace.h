/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTT_TRACE_TRACE_H
#define LTT_TRACE_TRACE_H

int trace_main(int argc, char **argv);

#endif /* LTT_TRACE_TRACE_H */
