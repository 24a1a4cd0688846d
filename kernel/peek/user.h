/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reading a process's memory without a page fault. The fault of an ordinary copy would
 * be an event of its own, which the process never caused, and in an NMI it would be a loss.
 */
#ifndef _LTT_PEEK_USER_H
#define _LTT_PEEK_USER_H

#include <linux/delay.h>
#include <linux/highmem.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

/* The page that was read last. It starts as zeroes. */
struct ltt_user_window {
	unsigned long start;
	struct page *page;
	void *bytes;
};

static inline void ltt_user_close(struct ltt_user_window *window)
{
	if (!window->page)
		return;
	kunmap_local(window->bytes);
	put_page(window->page);
	window->page = NULL;
}

/*
 * The current thread's memory from @address to the end of that page, or NULL if
 * it is not in RAM. In any context.
 */
static inline const void *ltt_user_at(struct ltt_user_window *window, unsigned long address)
{
	if (!window->page || window->start != (address & PAGE_MASK)) {
		ltt_user_close(window);
		window->start = address & PAGE_MASK;
		/* It takes no fault, but some kernels want to be told so in an interrupt. */
		pagefault_disable();
		if (window->start >= TASK_SIZE ||
		    get_user_pages_fast_only(window->start, 1, 0, &window->page) != 1)
			window->page = NULL;
		pagefault_enable();
		if (!window->page)
			return NULL;
		window->bytes = kmap_local_page(window->page);
	}
	return window->bytes + offset_in_page(address);
}

#define LTT_LOCK_TRIES	10

/* For the state dump, which is often taken because something hangs, perhaps with this lock held. */
static inline bool ltt_lock_mappings(struct mm_struct *mm)
{
	for (int tries = 0; tries < LTT_LOCK_TRIES; tries++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
	}
	return false;
}

#endif /* _LTT_PEEK_USER_H */
