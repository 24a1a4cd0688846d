// SPDX-License-Identifier: GPL-2.0
/* The pane that says all that is known of the selection. */
import { find, fit, go, openTable, takeRange, togglePath } from "ltt/actions.js";
import { INFERRED } from "ltt/calls.js";
import { wholeLane } from "ltt/columns.js";
import { button, byId, element, refill } from "ltt/dom.js";
import { count, counted, duration, moment, percent, visible } from "ltt/format.js";
import { byState, MIXED, stateName } from "ltt/lane.js";
import { wakeBehind, wakerPlace, wakesAhead, wakeWithin, wokenPlace } from "ltt/links.js";
import { stateKey } from "ltt/timeline.js";
import { common } from "ltt/trace.js";

/** @typedef {[string, Node | string | null | undefined]} Fact */

const WOKEN_LISTED = 8;

/**
 * @param {View} view
 * @param {string} text
 * @param {Place?} place
 */
function link(view, text, place, keepZoom = true) {
	return place ? button(visible(text), () => go(view, place, keepZoom), { class: "link" }) :
		visible(text);
}

/** @param {number} ns */
function exactly(ns) {
	return ns < 1000 ? duration(ns) : `${duration(ns)} (${count(ns)} ns)`;
}

/**
 * @param {Lane} lane
 * @param {Period} period
 */
function breakdown(lane, period) {
	const times = byState(lane.totals(period)), whole = times.reduce((sum, time) => sum + time);

	return whole ? element("div", { class: "shares" }, ...times.flatMap((time, state) => time ? [
		stateKey(state), element("span", {}, duration(time)),
		element("span", {}, percent(time / whole)),
	] : [])) : null;
}

/**
 * @param {View} view
 * @param {Place} place
 * @returns {Fact[]}
 */
function wakeFacts(view, place) {
	const { trace } = view, { wakes, lanes, calls } = trace;
	const wake = wakeBehind(trace, place), ahead = wakesAhead(trace, place);
	const named = place.call >= 0 && calls.sheet.text("waker", place.call);
	/** @type {Fact[]} */
	const facts = [];

	if (named && wakeWithin(trace, place) < 0) {
		/* The wake-up lies outside the page, or the page is merged. */
		const tid = calls.sheet.number("waker_tid", place.call), end = calls.end[place.call];
		const lane = tid > 0 ? trace.findThread(lanes[place.lane].host.name, tid, end) : 0;

		facts.push(["Woken by", link(view, tid > 0 ? `${named} ${tid}` : named, wholeLane(lane))]);
	} else if (wake >= 0) {
		const name = wakes.sheet.text("name", wake) ?? "a thread that was not recorded";
		const source = lanes[wakes.source(wake)], there = wakerPlace(trace, wake);
		const doing = there && there.call >= 0 ? `, in ${calls.name(there.call)}` : "";

		facts.push([wake === wakeWithin(trace, place) ? "Woken by" : "Last woken by", link(view,
			source.isCpu ? `${name} on CPU ${source.cpu}` : `${name} ${source.tid}${doing}`,
			there)]);
	}
	if (ahead.length) {
		facts.push(["Woke", element("div", { class: "list" },
			...Array.from(ahead.subarray(0, WOKEN_LISTED), each =>
				link(view, lanes[wakes.woken[each]].name, wokenPlace(trace, each))),
			ahead.length > WOKEN_LISTED ? `and ${count(ahead.length - WOKEN_LISTED)} more` : "")]);
	}
	return facts;
}

/**
 * @param {View} view
 * @param {Place} place
 * @returns {Fact[]}
 */
function callFacts(view, place) {
	const { trace: { calls, lanes, merged } } = view, { sheet } = calls, { call } = place;
	const lane = lanes[place.lane], caveat = calls.caveat(call),
		waitsOn = sheet.text("waits_on", call);
	const stack = sheet.text("stack", call), file = calls.file(call);

	return [
		["Duration", caveat ? `at least ${duration(calls.elapsed[call])}: ${caveat}` :
			exactly(calls.elapsed[call])],
		["Start", moment(calls.begin(call), 9)],
		["Thread", lane ? link(view, lane.name, wholeLane(lane.number), false) : "not known"],
		["Arguments", element("code", {}, sheet.text("args", call) ?? "not recorded")],
		["Result", element("code", {}, sheet.text("result", call) ?? "?")],
		["File", file && visible(file)],
		["Waited on",
			waitsOn && visible(waitsOn) + (calls.flags[call] & INFERRED ? " (inferred)" : "")],
		...wakeFacts(view, place),
		["Time", lane && !merged ? breakdown(lane, calls.period(call)) : null],
		["Stack", stack ? element("ol", { class: "stack" },
			...stack.split("\n").map(frame => element("li", {}, visible(frame)))) : "not recorded"],
	];
}

/**
 * @param {View} view
 * @param {Place} place
 * @param {number} time
 * @returns {Fact[]}
 */
function spanFacts(view, place, time) {
	const { trace } = view, lane = trace.lanes[place.lane], period = trace.periodOf(place);
	const span = lane.spanAt(time), other = trace.lanes[trace.otherOf(lane, span)];
	const gap = trace.gaps.find(each => each.lane === lane && each.from <= time && each.to >= time);

	return [
		["Duration", exactly(period.to - period.from)],
		["Start", moment(period.from, 9)],
		["Gap", gap && `not recorded for ${duration(gap.to - gap.from)}; ${
			counted(gap.lost, "event")} lost`],
		[lane.isCpu ? "CPU" : "Thread", link(view, lane.name, wholeLane(lane.number), false)],
		[lane.isCpu ? "Running" : "On",
			other && link(view, other.name, trace.placeAt(other.number, time))],
		...lane.isCpu ? [] : wakeFacts(view, place),
		["Time", lane.states[span] === MIXED ? breakdown(lane, period) : null],
	];
}

/**
 * @param {View} view
 * @param {Lane} lane
 * @returns {Fact[]}
 */
function laneFacts(view, lane) {
	const { trace, state: { range } } = view, process = trace.processOf(lane);
	const parent = trace.processes.get(process?.parent_id);
	const life = common({ from: lane.begin, to: lane.end }, lane.host);

	return [
		["Command", visible(trace.commandOf(lane))],
		["Program", process?.exe && visible(process.exe)],
		["PID", lane.pid === null ? null : String(lane.pid)],
		["Parent", parent && link(view, `${parent.comm} ${parent.pid}`,
			wholeLane(trace.findThread(parent.host, parent.pid, lane.begin)), false)],
		["Status", process?.status && visible(process.status)],
		["Seen", `for ${duration(life.to - life.from)} from ${moment(life.from)}`],
		["Calls", lane.isCpu || trace.merged || !lane.selected ? null :
			count(trace.calls.byLane[lane.number].length)],
		[range ? "In the range" : "Time", breakdown(lane, range ?? life)],
	];
}

/**
 * @param {View} view
 * @param {Place} place
 */
function buttonsFor(view, place) {
	const { trace } = view, lane = trace.lanes[place.lane];
	const name = place.call >= 0 && trace.calls.name(place.call);
	/** @param {string} query */
	const list = query => {
		find(view, query);
		openTable(view, "calls");
	};

	return element("div", { class: "buttons" },
		button("Zoom", () => fit(view), { title: "Key: f", "data-key": "zoom" }),
		button("Use as range", () => takeRange(view), { title: "Key: r", "data-key": "range" }),
		name ? button(`List each ${visible(name)}`, () => list(`"${name}"`)) : "",
		lane && !lane.isCpu && !name ? button("List calls", () => list(`"${lane.name}"`)) : "",
		lane?.lastStep && !name ? button("Critical path", () => {
			view.set({ path: 0 });
			togglePath(view);
		}, { title: "Key: c" }) : "");
}

/**
 * @param {View} view
 * @param {Place} place
 * @returns {[string, Fact[]]}
 */
function describe(view, place) {
	const { calls, lanes } = view.trace, lane = lanes[place.lane];

	if (place.call >= 0)
		return [visible(calls.name(place.call) ?? "An unknown call"), callFacts(view, place)];
	if (place.time === null || lane.spanAt(place.time) < 0)
		return [lane.name, laneFacts(view, lane)];
	return [stateName(lane.states[lane.spanAt(place.time)]), spanFacts(view, place, place.time)];
}

/** @param {View} view */
export function startDetails(view) {
	const pane = byId("details"), welcome = Array.from(pane.childNodes);

	view.watch(["place", "range"], () => {
		const { place } = view.state;

		if (!place) {
			refill(pane, welcome);
			return;
		}
		const [title, facts] = describe(view, place);

		refill(pane, [
			element("h2", {}, title), buttonsFor(view, place),
			element("dl", {}, ...facts.flatMap(([name, value]) =>
				value ? [element("dt", {}, name), element("dd", {}, value)] : [])),
		]);
	});
}
