// SPDX-License-Identifier: GPL-2.0
/* What lies on top of the bars: calls and running threads by name, what is found, and gaps. */
import { counted, duration, visible } from "ltt/format.js";
import { AXIS, BAR } from "ltt/geometry.js";
import { entryOf } from "ltt/rows.js";
import { colours } from "ltt/theme.js";

/** @typedef {import("ltt/geometry.js").Geometry} Geometry */

/* In pixels: a narrower call has no outline, and a narrower room no name. */
const OUTLINED = 6, NAMED = 22;

/** @type {Map<string, number>} */
const widths = new Map();

/**
 * Writes the first of @texts that fits, on a plate so that it can be read on any state.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {number} x
 * @param {number} y
 * @param {number} room
 * @param {string[]} texts
 */
function label(context, x, y, room, texts) {
	if (widths.size > 10000)
		widths.clear();
	for (const text of texts) {
		const width = entryOf(widths, text, () => context.measureText(text).width);

		if (width + 8 > room)
			continue;
		context.fillStyle = colours.page;
		context.fillRect(x + 2, y + 2, width + 4, BAR - 4);
		context.fillStyle = colours.text;
		context.fillText(text, x + 4, y + BAR / 2 + 0.5);
		return;
	}
}

/**
 * Visits some of @list in sight: each that is wider than @step pixels, and one in every step.
 *
 * @param {Geometry} at
 * @param {Trace["calls"]} calls
 * @param {Uint32Array} list
 * @param {number} step
 * @param {(call: number, left: number, right: number) => void} visit
 */
function eachInSight(at, calls, list, step, visit) {
	for (let i = calls.firstFrom(list, at.from); i < list.length;) {
		const call = list[i], begin = calls.begin(call);

		if (begin > at.to)
			return;
		visit(call, at.nearX(begin), at.nearX(calls.end[call]));
		i = calls.firstFrom(list, Math.max(begin, at.from) + step * at.perPixel, i + 1);
	}
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {Trace} trace
 * @param {Lane} lane
 */
export function drawCalls(context, at, { calls }, lane) {
	const y = at.y(lane.number);

	context.strokeStyle = colours.dim;
	context.lineWidth = 1;
	eachInSight(at, calls, calls.byLane[lane.number], OUTLINED, (call, left, right) => {
		const x = Math.max(left, at.left), room = Math.min(right, at.width) - x;

		if (right - left >= OUTLINED) {
			context.strokeRect(Math.round(left) + 0.5, y + 0.5,
				Math.round(right - left) - 1, BAR - 1);
		}
		if (room < NAMED)
			return;
		const name = visible(calls.name(call) ?? "?"), file = room > 150 && calls.file(call);
		const timed = `${name} ${calls.caveat(call) ? "≥ " : ""}${duration(calls.elapsed[call])}`;

		label(context, x, y, room, [...file ? [`${timed}  ${visible(file)}`] : [], timed, name]);
	});
}

/**
 * Names each run of one thread on a CPU.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {Trace} trace
 * @param {Lane} lane
 */
export function drawOccupants(context, at, trace, lane) {
	const { edges } = lane, y = at.y(lane.number);
	const last = Math.min(lane.spanAfter(at.to) + 1, lane.states.length);

	for (let span = lane.spanAfter(at.from); span < last;) {
		const { first, end } = trace.turnOf(lane, span);
		const left = Math.max(at.x(edges[first]), at.left);
		const room = Math.min(at.x(edges[end]), at.width) - left;
		const name = room >= NAMED && visible(trace.occupant(lane, span));

		if (name)
			label(context, left, y, room, [name, name.replace(/ \d+$/, "")]);
		span = lane.spanAfter(at.time(left + NAMED), end);
	}
}

/**
 * Underlines the calls that the search has found.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {View} view
 * @param {Lane} lane
 */
export function drawFound(context, at, view, lane) {
	const y = at.y(lane.number);

	context.fillStyle = colours.found;
	eachInSight(at, view.trace.calls, view.search.found().byLane[lane.number], 3,
		(_, left, right) => context.fillRect(left, y + BAR - 2, Math.max(right - left, 3), 4));
}

/**
 * A gap in one CPU puts every thread of its host in doubt, so a veil covers them all.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {Trace} trace
 */
export function drawGaps(context, at, trace) {
	/** @type {Map<Lane, number>} */
	const reached = new Map();

	for (const { lane, from, to, lost } of trace.gaps) {
		const left = at.nearX(from), width = Math.max(at.nearX(to) - left, 2);

		if (to < at.from || from > at.to || left + width < (reached.get(lane) ?? 0) + 1)
			continue;
		reached.set(lane, left + width);
		const own = at.lanes.filter(each => each.host === lane.host).map(each => at.y(each.number));

		context.fillStyle = colours.danger;
		context.globalAlpha = 0.15;
		context.fillRect(left, own[0], width, own[own.length - 1] + BAR - own[0]);
		context.globalAlpha = 1;
		context.fillRect(left, AXIS, width, 2);
		context.fillRect(left, at.y(lane.number), width, BAR);
		label(context, Math.max(left, at.left), at.y(lane.number), width,
			[lost ? `${counted(lost, "event")} lost` : "not recorded", "gap"]);
	}
}
