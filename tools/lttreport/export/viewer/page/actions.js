// SPDX-License-Identifier: GPL-2.0
/* What a user can do to the view, whether by key, by button or with the pointer. */
import { wholeLane } from "ltt/columns.js";
import { usualSubject, whyNoPath } from "ltt/critical.js";
import { byId } from "ltt/dom.js";
import { placeAhead, wakeBehind, wakerPlace } from "ltt/links.js";
import { firstWhere } from "ltt/rows.js";
import { rangeOf, showable } from "ltt/state.js";

/* What is narrower than this on the screen has not been shown. */
const LEGIBLE_PIXELS = 24;

/**
 * Says why nothing happened, until the next action.
 *
 * @param {string} text
 */
export function tell(text) {
	byId("message").textContent = text;
}

/**
 * @param {View} view
 * @param {Period} period
 */
export function show(view, period) {
	view.set({ shown: showable(view.trace, period) });
}

/**
 * @param {Period} period
 * @param {number} share of the result that it is to fill
 */
function around({ from, to }, share) {
	const margin = Math.max(to - from, 200) * (1 / share - 1) / 2;

	return { from: from - margin, to: to + margin };
}

/**
 * The selected moment if it is in sight, and else the middle of the view.
 *
 * @param {View} view
 */
function focus({ state: { shown, place } }) {
	const time = place?.time ?? NaN;

	return time >= shown.from && time <= shown.to ? time : (shown.from + shown.to) / 2;
}

/**
 * @param {View} view
 * @param {number} factor by which the view's length grows
 */
export function zoom(view, factor, centre = focus(view)) {
	const { from, to } = view.state.shown;

	show(view, { from: centre + (from - centre) * factor, to: centre + (to - centre) * factor });
}

/**
 * @param {View} view
 * @param {number} share of the view's length
 */
export function pan(view, share) {
	const { from, to } = view.state.shown, step = share * (to - from);

	show(view, { from: from + step, to: to + step });
}

/**
 * @param {View} view
 * @param {number} rows
 */
export function scroll(view, rows) {
	view.set({ top: Math.max(view.top + rows, 0) });
}

/**
 * Zooms to the selection, or else to the range.
 *
 * @param {View} view
 */
export function fit(view) {
	const { place, range } = view.state, period = place ? view.trace.periodOf(place) : range;

	if (period)
		show(view, around(period, 0.8));
	else
		tell("Nothing is selected.");
}

/** @param {View} view */
function scrollToSelection(view) {
	const row = view.layout.rows.get(view.state.place?.lane ?? 0) ?? view.top;

	if (row < view.top || row + 1 > view.top + view.room.rows)
		view.set({ top: Math.max(Math.ceil(row - view.room.rows / 2), 0) });
}

/** @param {View} view */
export function toggleActive(view) {
	view.set({ active: !view.state.active, top: 0 });
	scrollToSelection(view);
}

/**
 * Selects a place and brings it into sight. With @keepZoom, the view only moves.
 *
 * @param {View} view
 * @param {Place?} place
 */
export function go(view, place, keepZoom = false) {
	if (!place)
		return;
	const period = view.trace.periodOf(place), { from, to } = view.state.shown;
	const pixels = (period.to - period.from) / (to - from) * view.room.width;
	const time = place.time ?? period.from;

	view.jump({ place });
	if (keepZoom) {
		if (place.time !== null && (time < from || time > to))
			pan(view, (time - (from + to) / 2) / (to - from));
	} else if (pixels < LEGIBLE_PIXELS || period.from < from || period.to > to) {
		show(view, around(period, place.time === null ? 0.8 : 0.4));
	}
	scrollToSelection(view);
}

/**
 * @param {View} view
 * @param {number} step
 */
export function stepLane(view, step) {
	const { lanes, rows } = view.layout, { place } = view.state;
	const row = rows.get(place?.lane ?? 0), time = place?.time ?? null;
	const wanted = row === undefined ? Math.ceil(view.top) : row + step;
	const number = lanes[Math.max(Math.min(wanted, lanes.length - 1), 0)]?.number ?? 0;

	go(view, time === null ? wholeLane(number) : view.trace.placeAt(number, time), true);
}

/**
 * To the selected thread's next call or the one before. On a CPU, it goes by spans.
 *
 * @param {View} view
 * @param {1 | -1} step
 */
export function stepCall(view, step) {
	const { trace, state: { place, shown } } = view, { calls } = trace;
	const lane = trace.lanes[place?.lane ?? 0];

	if (!place || !lane) {
		tell("Select a thread first, with ↓ or ↑.");
		return;
	}
	const own = calls.byLane[lane.number], time = place.time ?? (step > 0 ? shown.from : shown.to);

	if (!own.length) {
		const span = lane.spanAfter(time) + step;

		if (span >= 0 && span < lane.states.length)
			go(view, trace.placeAt(lane.number, lane.edges[span]));
		return;
	}
	const next = place.call >= 0 ? firstWhere(own.length, i => own[i] >= place.call) + step :
		calls.firstFrom(own, time) - Number(step < 0);

	if (next >= 0 && next < own.length)
		go(view, calls.place(own[next]));
	else
		tell(`That thread made no ${step > 0 ? "later" : "earlier"} call.`);
}

/**
 * To the next call that the search finds, or else the next thread. It wraps around.
 *
 * @param {View} view
 * @param {1 | -1} step
 */
export function stepMatch(view, step) {
	const { trace: { calls }, search, state: { place } } = view;

	if (!search.active) {
		tell("Press / to search.");
		return;
	}
	const found = search.found();
	const list = calls.inOrder().filter(found.has), lanes = Array.from(found.lanes);
	const at = list.length ? list.indexOf(place?.call ?? -1) :
		lanes.findIndex(lane => lane.number === place?.lane);
	const next = at < 0 ? Math.min(step, 0) : (at + step) % (list.length || lanes.length);

	go(view, list.length ? calls.place(Number(list.at(next))) :
		wholeLane(lanes.at(next)?.number ?? 0));
}

/** @param {View} view */
export function goBack(view) {
	const { trace, state: { place } } = view, wake = place ? wakeBehind(trace, place) : -1;

	if (wake < 0)
		tell("The page has no wake-up that leads here.");
	else
		go(view, wakerPlace(trace, wake), true);
}

/** @param {View} view */
export function goAhead(view) {
	const { trace, state: { place } } = view, ahead = place && placeAhead(trace, place);

	if (ahead)
		go(view, ahead, true);
	else
		tell("The page has no wake-up that leads on from here.");
}

/**
 * @param {View} view
 * @param {number} a
 * @param {number} b
 */
export function setRange(view, a, b) {
	view.jump({ range: rangeOf(view.trace, a, b), page: 0 });
}

/**
 * Makes the range that of the selection, or else that of the view.
 *
 * @param {View} view
 */
export function takeRange(view) {
	const { place, shown } = view.state, { from, to } = place ? view.trace.periodOf(place) : shown;

	setRange(view, from, to);
}

/**
 * Moves one end of the range to that of the selection, or else to the middle of the view.
 *
 * @param {View} view
 * @param {"from" | "to"} end
 */
export function moveRangeEnd(view, end) {
	const { trace, state: { place, range } } = view;
	const time = place ? trace.periodOf(place)[end] : focus(view);
	const { from, to } = range ?? trace.period;

	if (end === "from")
		setRange(view, time, time < to ? to : trace.period.to);
	else
		setRange(view, time > from ? from : trace.period.from, time);
}

/**
 * Draws the path of the selected thread, or else of the recorded command; or stops drawing.
 *
 * @param {View} view
 */
export function togglePath(view, selected = view.state.place?.lane ?? 0) {
	const { trace } = view;
	const subject = trace.lanes[selected]?.lastStep ? selected : usualSubject(trace);

	if (view.state.path)
		view.jump({ path: 0, page: 0 });
	else if (subject)
		view.jump({ path: subject, top: 0, page: 0 });
	else
		tell(whyNoPath(trace));
}

/**
 * @param {View} view
 * @param {string} table
 */
export function openTable(view, table) {
	view.jump({ table, sort: "", page: 0, frame: [] });
}

/**
 * @param {View} view
 * @param {string} query
 */
export function find(view, query) {
	view.set({ query, top: 0, page: 0 });
	if (!view.search.active)
		scrollToSelection(view);
}

/**
 * Takes back one thing at a time.
 *
 * @param {View} view
 */
export function clear(view) {
	const { place, query, range, frame } = view.state;

	if (frame.length)
		view.jump({ frame: [] });
	else if (place)
		view.jump({ place: null });
	else if (query)
		find(view, "");
	else
		view.jump(range ? { range: null, page: 0 } : { path: 0, page: 0 });
}
