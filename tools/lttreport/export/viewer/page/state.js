// SPDX-License-Identifier: GPL-2.0
/* The state of the view, to and from the fragment of the URL. Only what differs is written. */

export const THEMES = ["auto", "light", "dark", "light-contrast", "dark-contrast"];
/* The view is at least so many ns wide. */
const NARROWEST = 20;

/**
 * The nearest period to @wanted that the timeline can show.
 *
 * @param {Trace} trace
 * @param {Period} wanted
 * @returns {Period}
 */
export function showable({ period }, wanted) {
	const length = Math.max(Math.min(wanted.to - wanted.from, period.to - period.from), NARROWEST);
	const begin = (wanted.from + wanted.to - length) / 2;
	const from = Math.max(Math.min(begin, period.to - length), period.from);

	return { from, to: from + length };
}

/**
 * The part of the page between two moments, in whole ns; or null if that is nothing.
 *
 * @param {Trace} trace
 * @param {number} a
 * @param {number} b
 * @returns {Period?}
 */
export function rangeOf({ period }, a, b) {
	const from = Math.max(Math.round(Math.min(a, b)), period.from);
	const to = Math.min(Math.round(Math.max(a, b)), period.to);

	return from < to ? { from, to } : null;
}

/**
 * @param {Trace} trace
 * @param {URLSearchParams} fields
 * @returns {Place?}
 */
function readPlace({ calls, lanes }, fields) {
	const [call, lane, time] = ["call", "lane", "at"].map(name => parseInt(fields.get(name) ?? ""));
	const at = Number.isFinite(time) ? time : null;

	if (call >= 0 && call < calls.lane.length)
		return { lane: calls.lane[call], time: at ?? calls.begin(call), call };
	return lanes[lane] ? { lane, time: at, call: -1 } : null;
}

/**
 * Anything that makes no sense is left as it is in a fresh page.
 *
 * @param {Trace} trace
 * @param {string} fragment
 * @returns {State}
 */
export function readState(trace, fragment) {
	const fields = new URLSearchParams(fragment.replace(/^#/, ""));
	const text = (/** @type {string} */ name) => fields.get(name) ?? "";
	/** @param {string} name */
	const number = name =>
		Number.isFinite(Number(text(name))) ? Math.max(Number(text(name)), 0) : 0;
	/** @param {string} name */
	const period = name => {
		const [from, to] = text(name).split("-").map(parseFloat);

		return rangeOf(trace, from, to);
	};

	return {
		shown: showable(trace, period("view") ?? trace.period),
		top: number("top"),
		range: period("range"),
		place: readPlace(trace, fields),
		query: text("search"),
		table: text("table") || "threads",
		sort: text("sort"),
		page: Math.floor(number("page")),
		path: trace.lanes[number("path")]?.lastStep ? number("path") : 0,
		arrows: text("arrows") !== "0",
		idle: text("idle") === "1",
		active: text("active") === "1",
		theme: THEMES.includes(text("theme")) ? text("theme") : THEMES[0],
		frame: fields.getAll("frame"),
	};
}

/**
 * @param {State} state
 * @returns {Record<string, string | number | null | undefined>}
 */
function fieldsOf(state) {
	const { place } = state;
	/** @param {Period?} of */
	const period = of => of && `${Math.round(of.from)}-${Math.round(of.to)}`;

	return {
		view: period(state.shown),
		top: Math.round(100 * state.top) / 100,
		range: period(state.range),
		call: place && place.call >= 0 ? place.call : null,
		lane: place && place.call < 0 ? place.lane : null,
		at: place?.time,
		search: state.query,
		table: state.table,
		sort: state.sort,
		page: state.page,
		path: state.path,
		arrows: Number(state.arrows),
		idle: Number(state.idle),
		active: Number(state.active),
		theme: state.theme,
	};
}

/**
 * @param {Trace} trace
 * @param {State} state
 */
export function writeState(trace, state) {
	const fields = new URLSearchParams(), fresh = fieldsOf(readState(trace, ""));

	for (const [name, value] of Object.entries(fieldsOf(state))) {
		if ((value ?? null) !== (fresh[name] ?? null))
			fields.set(name, String(value));
	}
	for (const label of state.frame)
		fields.append("frame", label);
	return `#${fields}`;
}
