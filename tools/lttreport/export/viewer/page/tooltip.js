// SPDX-License-Identifier: GPL-2.0
/* What lies under the pointer. It is worked out again whenever the view moves. */
import { byId, element } from "ltt/dom.js";
import { counted, duration, moment, percent, visible } from "ltt/format.js";
import { byState, MIXED, stateName } from "ltt/lane.js";

/** @typedef {import("ltt/geometry.js").Geometry} Geometry */

/* A call this near to the pointer, in pixels, is under it. */
const REACH = 2;
const OFFSET = 14;

/**
 * @param {View} view
 * @param {Geometry} at
 * @param {number} x
 * @param {number} y
 * @returns {Place?}
 */
export function placeUnder({ trace: { calls }, search }, at, x, y) {
	const lane = at.laneAt(y), time = Math.floor(at.time(x)), slack = REACH * at.perPixel;

	if (!lane || x < at.left)
		return lane ? { lane: lane.number, time: null, call: -1 } : null;
	const found = search.active ?
		calls.at(lane.number, time, 2 * slack, search.found().byLane[lane.number]) : -1;
	const call = found >= 0 ? found : calls.at(lane.number, time, slack);

	if (call >= 0)
		return calls.place(call);
	return lane.spanAt(time) < 0 ? null : { lane: lane.number, time, call };
}

/**
 * The span under the pointer, or the shares in its pixel if that holds several.
 *
 * @param {Lane} lane
 * @param {Geometry} at
 * @param {number} x
 */
function statesUnder(lane, at, x) {
	const pixel = { from: at.time(x - 0.5), to: at.time(x + 0.5) }, span = lane.spanAt(at.time(x));
	const from = lane.edges[span], length = lane.edges[span + 1] - from;

	if (span >= 0 && length >= at.perPixel && lane.states[span] !== MIXED)
		return `${stateName(lane.states[span])} for ${duration(length)} from ${moment(from, 9)}`;
	return `In ${duration(Math.max(at.perPixel, length || 0))}: ` + byState(lane.totals(pixel))
		.flatMap((time, state) =>
			time ? [`${stateName(state)} ${percent(time / at.perPixel)}`] : [])
		.join(", ");
}

/**
 * @param {View} view
 * @param {Geometry} at
 * @param {number} x
 * @param {number} y
 */
function linesUnder(view, at, x, y) {
	const { trace } = view, { calls } = trace, place = placeUnder(view, at, x, y);

	if (!place)
		return [];
	const lane = trace.lanes[place.lane], { call } = place, time = at.time(x);

	if (place.time === null)
		return [lane.name, visible(trace.commandOf(lane))];
	const occupant = lane.isCpu ? trace.occupant(lane, lane.spanAt(place.time)) : "";
	const gap = trace.gaps.find(each => each.lane === lane && each.from <= time && each.to >= time);

	return [
		`${lane.name}  ${visible(occupant)}`.trim(),
		gap ? `Not recorded for ${duration(gap.to - gap.from)}` : "",
		gap?.lost ? `${counted(gap.lost, "event")} lost` : "",
		call < 0 ? "" : calls.line(call),
		call < 0 ? "" : `The whole call: ${duration(calls.elapsed[call])} ${calls.caveat(call)}`,
		statesUnder(lane, at, x),
	];
}

/**
 * @param {View} view
 * @param {Geometry} at
 * @param {{x: number, y: number}?} pointer on the canvas, or null to hide the tooltip
 */
export function showTooltip(view, at, pointer) {
	const tip = byId("tip");
	const lines = pointer ? linesUnder(view, at, pointer.x, pointer.y).filter(Boolean) : [];

	tip.hidden = !lines.length;
	if (!pointer || tip.hidden)
		return;
	const box = byId("lanes").getBoundingClientRect();

	tip.replaceChildren(...lines.map(line => element("div", {}, line)));
	tip.style.left =
		`${Math.min(box.left + pointer.x + OFFSET, innerWidth - tip.offsetWidth - 4)}px`;
	tip.style.top = `${box.top + pointer.y + OFFSET}px`;
}
