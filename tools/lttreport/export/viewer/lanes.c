// SPDX-License-Identifier: GPL-2.0
#include "lanes.h"

static void add_missing_lanes(struct page *page, const struct host *host)
{
	const struct model *model = host->model;

	for (unsigned int i = 0; i < model->cpus->len; i++)
		if (model->cpus->pdata[i])
			page_cpu_lane(page, host, i);
	for (unsigned int i = 0; i < model->threads->len; i++) {
		const struct thread *thread = model->threads->pdata[i];

		if (host_overlaps(host, thread->begin, thread->end))
			page_thread_lane(page, host, thread);
	}
}

static void put_lane(struct sheet *sheet, const struct lane *lane)
{
	const struct thread *thread = lane->thread;
	const struct process *process = thread ? thread->process : NULL;
	const struct model *model = lane->host->model;

	sheet_row(sheet);
	sheet_number(sheet, "host", host_number(lane->host));
	sheet_number(sheet, "cpu", thread ? -1 : (s64)lane->cpu);
	sheet_counter(sheet, "serial", thread ? thread->serial : 0);
	sheet_counter(sheet, "tid", thread ? thread->tid : TID_UNKNOWN);
	sheet_counter(sheet, "first_tid", thread ? thread->first_tid : TID_UNKNOWN);
	sheet_text(sheet, "comm", thread ? thread->comm : NULL);
	sheet_counter(sheet, "process", process ? process->serial : 0);
	sheet_counter(sheet, "pid", process ? process->pid : TID_UNKNOWN);
	sheet_text(sheet, "process_comm", process && process->leader ? process->leader->comm : NULL);
	sheet_number(sheet, "kernel", thread && thread->kernel);
	sheet_number(sheet, "selected", !thread || host_selects(lane->host, thread));
	sheet_time(sheet, "begin", thread ? thread->begin : model->from);
	sheet_time(sheet, "end", thread ? thread->end : model->to);
	sheet_time(sheet, "first_span", lane->has_spans ? lane->begin : model->from);
	sheet_number(sheet, "last_step", lane->last_step);
}

/* A thread's spans leave no hole, so the lengths of its stays say when each began. */
static void put_stays(struct sheet *sheet, const struct lane *lane)
{
	const struct model *model = lane->host->model;
	struct cgroup_stay stay;

	for (unsigned int i = 0; thread_stay(model, lane->thread, i, &stay); i++) {
		u64 length = 0;

		for (int state = 0; state < NR_STATES; state++)
			length += stay.times.in[state];
		sheet_row(sheet);
		sheet_counter(sheet, "thread", lane->number);
		sheet_number(sheet, "cgroup", stay.cgroup);
		sheet_text(sheet, "path", cgroup_path(model, stay.cgroup));
		sheet_number(sheet, "length", length);
	}
}

void lanes_put(struct page *page)
{
	struct sheet *lanes = pack_sheet(page->pack, "lanes");
	struct sheet *stays = pack_sheet(page->pack, "stays");

	for_each_host(host, page->fleet)
		add_missing_lanes(page, host);
	for (unsigned int i = 0; i < page->lanes->len; i++) {
		const struct lane *lane = page->lanes->pdata[i];

		put_lane(lanes, lane);
		if (lane->thread)
			put_stays(stays, lane);
	}
}
