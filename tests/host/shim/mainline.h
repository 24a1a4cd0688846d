/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's own tracepoints that have probes. Read once for each use. */

HOST_TRACEPOINT(block_rq_complete,
	TP_PROTO(struct request *rq, blk_status_t status, unsigned int bytes),
	TP_ARGS(rq, status, bytes))
HOST_TRACEPOINT(block_rq_issue, TP_PROTO(struct request *rq), TP_ARGS(rq))
HOST_TRACEPOINT(cgroup_attach_task,
	TP_PROTO(struct cgroup *cgroup, const char *path, struct task_struct *task, bool group),
	TP_ARGS(cgroup, path, task, group))
HOST_TRACEPOINT(cgroup_mkdir,
	TP_PROTO(struct cgroup *cgroup, const char *path), TP_ARGS(cgroup, path))
HOST_TRACEPOINT(contention_begin, TP_PROTO(void *lock, unsigned int flags), TP_ARGS(lock, flags))
HOST_TRACEPOINT(flock_lock_inode,
	TP_PROTO(struct inode *inode, struct file_lock *request, int ret),
	TP_ARGS(inode, request, ret))
HOST_TRACEPOINT(hrtimer_expire_entry,
	TP_PROTO(struct hrtimer *timer, ktime_t *now), TP_ARGS(timer, now))
HOST_TRACEPOINT(inet_sock_set_state,
	TP_PROTO(const struct sock *sk, int from, int to), TP_ARGS(sk, from, to))
HOST_TRACEPOINT(irq_handler_entry,
	TP_PROTO(int irq, struct irqaction *action), TP_ARGS(irq, action))
HOST_TRACEPOINT(irq_handler_exit,
	TP_PROTO(int irq, struct irqaction *action, int handled), TP_ARGS(irq, action, handled))
HOST_TRACEPOINT(mark_victim, TP_PROTO(struct task_struct *task, uid_t uid), TP_ARGS(task, uid))
HOST_TRACEPOINT(module_load, TP_PROTO(struct module *module), TP_ARGS(module))
HOST_TRACEPOINT(posix_lock_inode,
	TP_PROTO(struct inode *inode, struct file_lock *request, int ret),
	TP_ARGS(inode, request, ret))
HOST_TRACEPOINT(sched_process_exec,
	TP_PROTO(struct task_struct *task, pid_t old_tid, struct linux_binprm *bprm),
	TP_ARGS(task, old_tid, bprm))
HOST_TRACEPOINT(sched_process_exit, TP_PROTO(struct task_struct *task), TP_ARGS(task))
HOST_TRACEPOINT(sched_switch,
	TP_PROTO(bool preempt, struct task_struct *prev, struct task_struct *next,
		 unsigned int state),
	TP_ARGS(preempt, prev, next, state))
HOST_TRACEPOINT(sched_wakeup, TP_PROTO(struct task_struct *task), TP_ARGS(task))
HOST_TRACEPOINT(sched_wakeup_new, TP_PROTO(struct task_struct *task), TP_ARGS(task))
HOST_TRACEPOINT(sched_waking, TP_PROTO(struct task_struct *task), TP_ARGS(task))
HOST_TRACEPOINT(signal_deliver,
	TP_PROTO(int sig, struct kernel_siginfo *info, struct k_sigaction *action),
	TP_ARGS(sig, info, action))
HOST_TRACEPOINT(signal_generate,
	TP_PROTO(int sig, struct kernel_siginfo *info, struct task_struct *task, int group,
		 int result),
	TP_ARGS(sig, info, task, group, result))
HOST_TRACEPOINT(sock_recv_length,
	TP_PROTO(struct sock *sk, int ret, int flags), TP_ARGS(sk, ret, flags))
HOST_TRACEPOINT(sock_send_length,
	TP_PROTO(struct sock *sk, int ret, int flags), TP_ARGS(sk, ret, flags))
HOST_TRACEPOINT(softirq_entry, TP_PROTO(unsigned int vec), TP_ARGS(vec))
HOST_TRACEPOINT(softirq_exit, TP_PROTO(unsigned int vec), TP_ARGS(vec))
HOST_TRACEPOINT(softirq_raise, TP_PROTO(unsigned int vec), TP_ARGS(vec))
HOST_TRACEPOINT(task_newtask,
	TP_PROTO(struct task_struct *child, unsigned long flags), TP_ARGS(child, flags))
HOST_TRACEPOINT(task_rename,
	TP_PROTO(struct task_struct *task, const char *comm), TP_ARGS(task, comm))
