// SPDX-License-Identifier: GPL-2.0
/*
 * Loading this sends @count NMIs to @cpu, one after another. Each fires one
 * ltt_mark with the text "nmi", some of them in the middle of another event.
 */
#include <linux/cpu.h>
#include <linux/delay.h>
#include <linux/ltt.h>
#include <linux/module.h>
#include <linux/workqueue.h>
#include <asm/apic.h>
#include <asm/nmi.h>

static unsigned int cpu, count = 1000;
module_param(cpu, uint, 0);
module_param(count, uint, 0);

static bool pending;

static int fire(unsigned int type, struct pt_regs *regs)
{
	if (raw_smp_processor_id() != cpu || !READ_ONCE(pending))
		return NMI_DONE;
	trace_ltt_mark("nmi");
	WRITE_ONCE(pending, false);
	return NMI_HANDLED;
}

static long send(void *unused)
{
	unsigned int i;

	for (i = 0; i < count; i++) {
		WRITE_ONCE(pending, true);
		apic->send_IPI(cpu, NMI_VECTOR);
		/* A second one in flight would merge with the first. */
		while (READ_ONCE(pending))
			cpu_relax();
		udelay(20);
		cond_resched();
	}
	return 0;
}

static int __init send_from_another_cpu(void)
{
	unsigned int sender;
	int err;

	if (cpu >= nr_cpu_ids || !cpu_online(cpu) || num_online_cpus() < 2)
		return -EINVAL;
	sender = cpumask_any_but(cpu_online_mask, cpu);

	err = register_nmi_handler(NMI_LOCAL, fire, 0, KBUILD_MODNAME);
	if (err)
		return err;
	work_on_cpu(sender, send, NULL);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	return 0;
}

static int __init nmi_test_init(void)
{
	int err;

	cpus_read_lock();
	err = send_from_another_cpu();
	cpus_read_unlock();
	return err;
}
module_init(nmi_test_init);

static void __exit nmi_test_exit(void)
{
}
module_exit(nmi_test_exit);

MODULE_DESCRIPTION("Fire an ltt event from NMIs");
MODULE_LICENSE("GPL");
