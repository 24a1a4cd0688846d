/* SPDX-License-Identifier: GPL-2.0 */
/* The terminal: drawing a frame, and the keys. */
#ifndef LTT_TOP_SCREEN_H
#define LTT_TOP_SCREEN_H

#include "views.h"

struct screen;

enum action { ACTION_NONE, ACTION_SAVE, ACTION_QUIT };

/* The terminal is put back when the program exits. */
struct screen *screen_open(enum view view, struct choice *choice);
void screen_close(void);
/* Takes over @frame. While the screen is paused, it keeps the one that it has. */
void screen_show(struct screen *screen, struct frame *frame);
/* Shows a line of text until the next key. */
void screen_tell(struct screen *screen, const char *text);
/* Deals with the keys that have been typed, up to one that asks for more. It does not wait. */
enum action screen_take_keys(struct screen *screen);

#endif /* LTT_TOP_SCREEN_H */
