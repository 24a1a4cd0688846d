/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LTT_TOP_TOP_H
#define LTT_TOP_TOP_H

int top_main(int argc, char **argv);

#endif /* LTT_TOP_TOP_H */
