/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's objects, with only the members that events read. world.c makes them up. */

#define TASK_COMM_LEN		16
#define PID_MAX_LIMIT		(1 << 22)
#define TASK_DEAD		0x80
#define TS_COMPAT		0x2
#define PF_USER_WORKER		0x4000
#define PF_KTHREAD		0x200000

typedef u32 kuid_t;
#define __kuid_val(uid)		(uid)
#define make_kuid(ns, uid)	(uid)
#define uid_valid(uid)		true

struct cred { kuid_t uid; };
struct cgroup_root { int hierarchy_id; };
struct cgroup { u64 id; struct cgroup_root *root; int level; struct cgroup **ancestors; };
struct css_set { struct cgroup *dfl_cgrp; };
struct pid { int level; struct { int nr; } numbers[1]; struct task_struct *task; };
struct pt_regs {
	unsigned long ip, user, nr;
	union { unsigned long args[6]; struct { unsigned long di, si, dx, r10, r8, r9; }; };
};

struct path { const char *name; struct dentry *dentry; };
struct fs_struct { struct path pwd, root; };
struct module { char name[56]; };

struct task_struct {
	struct { u32 status; } thread_info;
	pid_t pid, tgid;
	int prio, exit_code;
	unsigned int flags, state, cpu;
	unsigned long nvcsw;
	char comm[TASK_COMM_LEN];
	struct cred *real_cred;
	struct css_set *cgroups;
	struct pid *thread_pid;
	struct task_struct *real_parent, *group_leader;
	struct fs_struct *fs;
	struct pt_regs irq_regs, regs;
	void *files, *signal;
};

#define __task_state_index(state, exit)	((state) % 9)
#define task_state_index(task)		__task_state_index((task)->state, 0)
#define task_is_running(task)		(!(task)->state)
#define task_cpu(task)			((task)->cpu)
#define is_idle_task(task)		(!(task)->pid)
#define pid_alive(task)			true
#define fatal_signal_pending(task)	false
#define get_task_struct(task)		(task)
#define put_task_struct(task)
#define task_lock(task)
#define task_unlock(task)
#define for_each_process(task)		for (task = NULL; task;)
#define test_syscall_work(flag)		false
#define set_task_syscall_work(task, flag)	((void)0)
#define clear_task_syscall_work(task, flag)	((void)0)
#define instrumentation_begin()
#define instrumentation_end()

struct pid *host_find_thread(int least);
#define find_ge_pid(nr, ns)		host_find_thread(nr)
#define find_pid_ns(nr, ns)		host_find_thread(nr)
#define find_vpid			host_find_thread
#define pid_nr(id)			((id)->task->pid)
#define pid_task(id, type)		({ struct pid *__id = (id); __id ? __id->task : NULL; })

#define instruction_pointer(regs)	((regs)->ip)
#define user_mode(regs)			((regs)->user & 1)
#define get_irq_regs()			(&current->irq_regs)
#define current_pt_regs()		(&current->regs)
#define syscall_get_nr(task, regs)	((regs)->nr)
#define syscall_get_arguments(task, regs, to)	memcpy(to, (regs)->args, sizeof((regs)->args))

int cgroup_path(struct cgroup *cgroup, char *path, size_t size);
#define cgroup_id(cgroup)		((cgroup)->id)
#define cgroup_get_from_fd(fd)		ERR_PTR(-EBADF)
#define cgroup_put(cgroup)		((void)(cgroup))

/* It forgets all, so the state dump finds nothing shared. */
struct xarray { };
#define xa_init(array)			((void)0)
#define xa_destroy(array)		((void)0)
#define xa_load(array, index)		NULL
#define xa_store(array, index, entry, flags)	((void)(index), (entry))
#define xa_err(entry)			((void)(entry), 0)
#define xa_mk_value(value)		((void *)(value))
#define xa_to_value(entry)		((unsigned long)(entry))

#define FMODE_STREAM		0x200000
#define UNIX_PATH_MAX		108

struct super_block { u32 s_dev; };
struct inode { struct super_block *i_sb; unsigned long i_ino; umode_t i_mode; };
struct file_lock;
struct filename { const char *name; };
struct open_how { u64 flags, mode; };
struct kstat { u64 ino; s64 size; u32 dev; umode_t mode; };
struct linux_binprm { const char *filename; };
struct socket { struct file *file; };
struct sock { struct socket *sk_socket; int sk_err; };
enum { TCP_ESTABLISHED = 1, TCP_SYN_SENT, TCP_CLOSE = 7 };

struct file {
	struct inode *f_inode;
	struct path f_path;
	unsigned int f_flags, f_mode;
	loff_t f_pos;
	FILE *output;
};

#define file_inode(file)		((file)->f_inode)
#define d_path(path, buffer, size)	((void)(buffer), (path)->name)
#define fput(file)
#define path_put(path)
#define kernel_write(file, bytes, size, pos)				\
	((void)(pos), fwrite(bytes, 1, size, (file)->output))
int iterate_fd(void *files, unsigned int fd,
	       int (*visit)(const void *, struct file *, unsigned int), const void *data);

/* From 12 bits of major over 20 of minor, to what stat() gives. */
static inline u32 new_encode_dev(u32 dev)
{
	return (dev & 0xfff00) << 12 | dev >> 20 << 8 | (dev & 0xff);
}

enum {
	REQ_OP_READ, REQ_OP_WRITE, REQ_OP_FLUSH, REQ_OP_DISCARD, REQ_OP_SECURE_ERASE = 5,
	REQ_OP_ZONE_APPEND = 7, REQ_OP_WRITE_ZEROES = 9, REQ_OP_DRV_IN = 34, REQ_OP_DRV_OUT
};

typedef u8 blk_status_t;
struct gendisk { u32 dev; };
struct request_queue { struct gendisk *disk; };
struct request { struct request_queue *q; u64 sector; u32 bytes, op; };

#define disk_devt(disk)			((disk)->dev)
#define blk_rq_trace_sector(rq)		((rq)->sector)
#define blk_rq_bytes(rq)		((rq)->bytes)
#define req_op(rq)			((rq)->op)
#define blk_status_to_errno(status)	(-(status))

enum {
	HI_SOFTIRQ, TIMER_SOFTIRQ, NET_TX_SOFTIRQ, NET_RX_SOFTIRQ, BLOCK_SOFTIRQ,
	IRQ_POLL_SOFTIRQ, TASKLET_SOFTIRQ, SCHED_SOFTIRQ, HRTIMER_SOFTIRQ, RCU_SOFTIRQ
};

#define nr_irqs			1
struct hrtimer { };
struct irqaction { const char *name; };

enum {
	TRACE_SIGNAL_DELIVERED, TRACE_SIGNAL_IGNORED, TRACE_SIGNAL_ALREADY_PENDING,
	TRACE_SIGNAL_OVERFLOW_FAIL, TRACE_SIGNAL_LOSE_INFO
};

#undef sa_handler
#undef si_addr
#define SEND_SIG_NOINFO		((struct kernel_siginfo *)0)
#define SEND_SIG_PRIV		((struct kernel_siginfo *)1)
#define CLONE_THREAD		0x10000
struct kernel_siginfo { int si_code; unsigned long si_addr; };
struct k_sigaction { struct { unsigned long sa_handler; } sa; };
