/* SPDX-License-Identifier: GPL-2.0 */
/* The part of relay that the tracer uses. */

struct dentry;

struct rchan_buf {
	struct rchan *chan;
	void *start, *data;
	size_t offset, subbufs_produced, subbufs_consumed;
	unsigned int cpu;
};

struct rchan_callbacks {
	int (*subbuf_start)(struct rchan_buf *buf, void *subbuf, void *previous, size_t padding);
	struct dentry *(*create_buf_file)(const char *name, struct dentry *parent, umode_t mode,
					  struct rchan_buf *buf, int *is_global);
	int (*remove_buf_file)(struct dentry *dentry);
};

struct rchan {
	size_t subbuf_size, n_subbufs;
	const struct rchan_callbacks *cb;
	void *private_data;
	struct rchan_buf *buf[nr_cpu_ids];
};

struct rchan *relay_open(const char *name, struct dentry *parent, size_t size, size_t count,
			 const struct rchan_callbacks *cb, void *data);
void relay_close(struct rchan *chan);
bool relay_buf_full(struct rchan_buf *buf);
size_t relay_switch_subbuf(struct rchan_buf *buf, size_t length);
void relay_subbufs_consumed(struct rchan *chan, unsigned int cpu, size_t count);

/* Under ASan, forbid all of @buf but its current sub-buffer, until a call with NULL. */
void host_relay_fence(struct rchan_buf *buf);
