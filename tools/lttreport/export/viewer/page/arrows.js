// SPDX-License-Identifier: GPL-2.0
/* Wake-ups as arrows, and the critical path as a line. */
import { BAR } from "ltt/geometry.js";
import { wakeBehind, wakerPlace, wakesAhead, wokenPlace } from "ltt/links.js";
import { firstWhere } from "ltt/rows.js";
import { colours } from "ltt/theme.js";

/**
 * @typedef {import("ltt/geometry.js").Geometry} Geometry
 * @typedef {{wake: number, x: number, y: number, toX: number, toY: number}} Arrow
 */

/* More arrows than this would hide the bars. */
const MAX_ARROWS = 150;
const HEAD = 7, REACH = 4;

/**
 * From the waker to where the woken thread next ran; or none if either has no lane.
 *
 * @param {Geometry} at
 * @param {Trace} trace
 * @param {number} wake
 * @returns {Arrow[]}
 */
function arrowOf(at, { wakes }, wake) {
	const y = at.y(wakes.source(wake)), toY = at.y(wakes.woken[wake]);

	return Number.isNaN(y + toY) ? [] : [{
		wake, x: at.x(wakes.time[wake]), y: y + BAR / 2, toX: at.x(wakes.arrival(wake)),
		toY: toY + BAR / 2,
	}];
}

/**
 * The arrows of the selection, and all the others in view. Those are null if they are too many.
 *
 * @param {Geometry} at
 * @param {View} view
 */
export function arrowsOf(at, { trace, state: { place, arrows } }) {
	const { time } = trace.wakes;
	const first = firstWhere(time.length, wake => time[wake] >= at.from);
	const count = arrows ? firstWhere(time.length, wake => time[wake] > at.to) - first : 0;
	const own = place ?
		[wakeBehind(trace, place), ...wakesAhead(trace, place).slice(0, MAX_ARROWS)] : [];

	return {
		own: own.filter(wake => wake >= 0).flatMap(wake => arrowOf(at, trace, wake)),
		others: count > MAX_ARROWS ? null :
			Array.from({ length: count }, (_, i) => arrowOf(at, trace, first + i)).flat(),
	};
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Arrow[]} arrows
 * @param {string} colour
 * @param {number} width
 */
export function drawArrows(context, arrows, colour, width) {
	const heads = new Path2D();

	context.beginPath();
	for (const { x, y, toX, toY } of arrows) {
		const angle = Math.atan2(toY - y, toX - x), size = HEAD + width;

		context.moveTo(x, y);
		context.lineTo(toX, toY);
		heads.moveTo(toX, toY);
		for (const side of [-0.4, 0.4])
			heads.lineTo(toX - size * Math.cos(angle + side), toY - size * Math.sin(angle + side));
		heads.rect(x - width - 0.5, y - width - 0.5, 2 * width + 1, 2 * width + 1);
	}
	context.strokeStyle = context.fillStyle = colour;
	context.lineWidth = width;
	context.stroke();
	context.fill(heads);
}

/**
 * Where a click on an arrow leads: to its far end from the selection, or else to its waker.
 *
 * @param {View} view
 * @param {Arrow[]} arrows
 * @param {number} atX
 * @param {number} atY
 */
export function followArrow({ trace, state }, arrows, atX, atY) {
	const hit = arrows.find(({ x, y, toX, toY }) => {
		const length = Math.hypot(toX - x, toY - y);
		const along = ((atX - x) * (toX - x) + (atY - y) * (toY - y)) / length;
		const aside = Math.abs((atX - x) * (toY - y) - (atY - y) * (toX - x)) / length;

		/* Its ends lie on bars, where a click means the bar. */
		return along > BAR / 2 && along < length - BAR / 2 && aside <= REACH;
	});

	if (!hit)
		return null;
	const isFromHere = trace.wakes.source(hit.wake) === state.place?.lane;

	return (isFromHere ? wokenPlace : wakerPlace)(trace, hit.wake);
}

/**
 * A line under the bars that the path runs through. Where it is dense, a step stands for a pixel.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {View["path"]} path
 */
export function drawPath(context, at, path) {
	/** @type {(time: number, low?: number) => number} */
	const firstAfter = (time, low) => firstWhere(path.length, i => path[i].to > time, low);
	let lastY = NaN;

	context.fillStyle = colours.path;
	for (let i = firstAfter(at.from); i < path.length && path[i].from <= at.to;) {
		const { from, to, lane } = path[i], x = at.nearX(from), y = at.y(lane) + BAR - 1;

		context.fillRect(x, y, Math.max(at.nearX(to) - x, 1), 4);
		context.fillRect(Math.round(x), Math.min(y, lastY), 1, Math.abs(y - lastY));
		lastY = y;
		i = firstAfter(Math.max(from, at.from) + at.perPixel, i + 1);
	}
}
