/* SPDX-License-Identifier: GPL-2.0 */
/* The HTML around the data of a page, with its style and its script. */
#ifndef LTTREPORT_VIEWER_SHELL_H
#define LTTREPORT_VIEWER_SHELL_H

#include "page.h"

/* The files in page/. The modules follow one another as name and text, up to an empty name. */
extern const char page_css[], page_html[], page_modules[];

/* @facts is the JSON that follows the columns. */
void shell_write(FILE *file, const struct page *page, const GString *facts);

#endif /* LTTREPORT_VIEWER_SHELL_H */
