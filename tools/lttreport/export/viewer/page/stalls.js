// SPDX-License-Identifier: GPL-2.0
/* The tables of 'lttreport stalls', with every row. */
import { ASLEEP, CUT, DELIBERATE, DELIBERATE_WITHOUT_LOCK, INFERRED, PENDING } from "ltt/calls.js";
import { column, hostColumn, momentLinks, whyEmpty } from "ltt/columns.js";
import { callColumns, callLinks } from "ltt/log.js";
import { findLoops } from "ltt/loops.js";
import { common, counts } from "ltt/trace.js";

/**
 * Whether a call began to wait for a lock outside the range. The command does not see that.
 *
 * @param {Scope} scope
 * @param {number} call
 */
function missesLock({ trace: { calls }, range }, call) {
	const delay = calls.sheet.number("lock_delay", call), time = calls.begin(call) + delay;

	return delay >= 0 && (time < range.from || time > range.to);
}

/**
 * Who ended the call's longest sleep, counting only the parts of sleeps within the range.
 *
 * @param {Scope} scope
 * @param {number} call
 * @returns {{name: string?, tid: number}}
 */
function wakerOf({ trace: { calls, lanes, wakes, merged }, range }, call) {
	const lane = lanes[calls.lane[call]], period = calls.period(call);

	if (!merged && (period.from < range.from || period.to > range.to)) {
		const sleep = wakes.longestSleep(lane, common(period, range));

		if (sleep !== wakes.longestSleep(lane, period)) {
			const wake = sleep < 0 ? -1 : wakes.ending(lane, sleep, period.from);

			return wake < 0 ? { name: null, tid: 0 } :
				{ name: wakes.sheet.text("name", wake), tid: lanes[wakes.waker[wake]]?.tid ?? 0 };
		}
	}
	return { name: calls.sheet.text("waker", call), tid: calls.sheet.number("waker_tid", call) };
}

/** @param {Scope} scope */
function sortCalls(scope) {
	const { trace: { calls, hosts }, range } = scope, host = calls.sheet.numbers("host");
	const usable = hosts.map(({ lacks }) => !lacks.includes("stalls"));
	/** @type {Record<string, number[]>} */
	const lists = { slowest: [], waits: [], blocked: [] };
	/** @param {number} call */
	const isDeliberate = call => Number(Boolean(calls.flags[call] &
		(missesLock(scope, call) ? DELIBERATE_WITHOUT_LOCK : DELIBERATE)));

	for (const call of calls.listed) {
		if (!calls.lane[call] || !calls.names.ids[call] || calls.outcome[call] === CUT ||
		    !usable[host[call]] ||
		    !counts(hosts[host[call]], range, calls.begin(call), calls.end[call]))
			continue;
		if (calls.outcome[call] === PENDING && calls.flags[call] & ASLEEP)
			lists.blocked.push(call);
		else if (calls.elapsed[call])
			(isDeliberate(call) ? lists.waits : lists.slowest).push(call);
	}
	for (const list of Object.values(lists))
		list.sort((a, b) => calls.elapsed[b] - calls.elapsed[a]);
	lists.blocked.sort((a, b) => isDeliberate(a) - isDeliberate(b));
	return lists;
}

/**
 * @param {Scope} scope
 * @param {boolean} ended
 */
function waitColumns(scope, ended) {
	const { calls, hosts } = scope.trace, { sheet } = calls;
	/** @param {number} call */
	const waitsOn = call => ended && missesLock(scope, call) ? null : sheet.text("waits_on", call);
	/** @param {string} state */
	const timeIn = state => column(`${state}_ns`, state, "duration", {
		value: call =>
			hosts[sheet.number("host", call)].lacks.includes(state) ?
				null : sheet.number(state, call),
	});

	return [
		column("path", "File", "long", { value: call => sheet.text("file", call) }),
		column("waits_on", ended ? "Waited on" : "Waits on", "text", {
			value: waitsOn,
			text: call => (waitsOn(call) ?? "–") +
				(waitsOn(call) && calls.flags[call] & INFERRED ? " (inferred)" : ""),
		}),
		...ended ? [column("waker", "Woken by", "text", {
			value: call => wakerOf(scope, call).name,
			text(call) {
				const { name, tid } = wakerOf(scope, call);

				return tid > 0 ? `${name} ${tid}` : name ?? "–";
			},
		})] : [],
		column("on_cpu_ns", "on CPU", "duration", {
			value: call => calls.elapsed[call] - sheet.number("off_cpu", call),
		}),
		...["fault", "runnable", "blocked"].map(timeIn),
		...ended ?
			[column("error", "Error", "text", { value: call => sheet.text("error", call) })] : [],
	];
}

/**
 * @param {string} id
 * @param {string} title
 * @param {string} empty
 * @returns {TableMaker}
 */
function callList(id, title, empty) {
	return { id, title, make(scope) {
		const { trace } = scope, links = callLinks(trace), ended = id !== "blocked";

		return {
			...links,
			columns: [...callColumns(trace), ...waitColumns(scope, ended)],
			rows: scope.once(sortCalls)[id],
			empty: whyEmpty(trace, "stalls", empty),
			note: links.note + (ended || scope.whole ? "" : " “Waits on” is as at the page's end."),
			command: "stalls --top=0",
		};
	} };
}

const THREAD = [
	column("begin_ns", "Start", "time"), column("comm", "Name", "text"), column("tid", "TID", "id"),
];

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function loopTable(scope) {
	const { trace } = scope;

	return {
		...momentLinks(trace),
		columns: [
			...hostColumn(trace), ...THREAD, column("elapsed_ns", "Elapsed", "duration"),
			column("ongoing", "Ongoing", "text"), column("on_cpu_ns", "on CPU", "duration"),
			...["user", "runnable", "blocked"]
				.map(state => column(`${state}_ns`, state, "duration")),
			column("slowest_call", "Slowest call", "text"),
			column("slowest_call_ns", "Took", "duration"), column("path", "File", "long"),
		],
		rows: scope.whole || trace.merged ? trace.facts.stalls.loops : findLoops(scope),
		empty: whyEmpty(trace, "stalls", "No event loop worked for over 1 ms between two waits."),
		command: "stalls --top=0",
		whole: trace.merged,
	};
}

/**
 * @param {Scope} scope
 * @returns {Table<Row>}
 */
function deadlockTable({ trace }) {
	return {
		...momentLinks(trace),
		columns: [
			...hostColumn(trace), column("cycle", "Cycle", "id"), ...THREAD,
			column("name", "Syscall", "text"),
			column("waits_on", "Waits on", "long", {
				text: row => row.waits_on + (row.inferred ? " (inferred)" : ""),
			}),
		],
		rows: trace.facts.stalls.deadlocks,
		empty: whyEmpty(trace, "stalls", "No deadlock was found."),
		command: "stalls",
		whole: true,
	};
}

/** @type {TableMaker[]} */
export const stallTables = [
	callList("slowest", "Slowest calls", "No call was under way in this range."),
	callList("waits", "Deliberate waits", "No thread asked to wait in this range."),
	callList("blocked", "Still blocked at the end",
		"No call of this range was blocked at the end."),
	{ id: "loops", title: "Event loops", make: loopTable },
	{ id: "deadlocks", title: "Deadlocks", make: deadlockTable },
];
