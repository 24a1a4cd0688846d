// SPDX-License-Identifier: GPL-2.0
/* The timeline's frame: the axis with its marks and its range, and the names of the lanes. */
import { duration, moment } from "ltt/format.js";
import { AXIS, BAR, PITCH } from "ltt/geometry.js";
import { colours } from "ltt/theme.js";

/** @typedef {import("ltt/geometry.js").Geometry} Geometry */

const TICK_SPACING = 120;

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 */
export function drawAxis(context, at) {
	const least = Math.max(TICK_SPACING * at.perPixel, 1), power = Math.floor(Math.log10(least));
	const step = ([1, 2, 5].find(each => each * 10 ** power >= least) ?? 10) * 10 ** power;
	const decimals = Math.max(9 - Math.floor(Math.log10(step) + 1e-9), 0);

	context.fillStyle = colours.page;
	context.fillRect(0, 0, at.width, AXIS);
	for (let tick = Math.ceil(at.from / step); tick * step <= at.to; tick++) {
		const x = Math.round(at.x(tick * step));

		context.fillStyle = colours.dim;
		context.fillRect(x, 6, 1, AXIS - 6);
		context.fillText(moment(tick * step, decimals), x + 4, AXIS / 2);
	}
	context.fillStyle = colours.text;
	context.fillText(`${duration(at.to - at.from)} in view`, 10, AXIS / 2);
	context.fillStyle = colours.line;
	context.fillRect(0, AXIS - 1, at.width, 1);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {number} selected
 */
export function drawNames(context, at, selected) {
	context.fillStyle = colours.page;
	context.fillRect(0, 0, at.left, at.height);
	for (const lane of at.lanes) {
		const y = at.y(lane.number), lives = lane.end >= at.from && lane.begin <= at.to;

		if (lane.number === selected) {
			context.fillStyle = colours.tint;
			context.fillRect(0, y - 2, at.left - 2, PITCH);
			context.fillStyle = colours.accent;
			context.fillRect(0, y - 2, 4, PITCH);
		}
		context.fillStyle = lives ? colours.text : colours.dim;
		context.fillText(lane.name, 10, y + BAR / 2 + 1, at.left - 16);
	}
}

/**
 * Veils what lies outside the range.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {Period} range
 */
export function drawRange(context, at, range) {
	const from = Math.max(at.nearX(range.from), at.left),
		to = Math.max(at.nearX(range.to), at.left);

	context.fillStyle = colours.page;
	context.globalAlpha = 0.45;
	context.fillRect(at.left, AXIS, from - at.left, at.height);
	context.fillRect(to, AXIS, at.width - to, at.height);
	context.globalAlpha = 1;
	context.fillStyle = colours.accent;
	context.fillRect(from, AXIS - 5, to - from, 4);
	for (const x of [at.x(range.from), at.x(range.to)].filter(edge => edge >= at.left))
		context.fillRect(Math.round(x) - 1, 0, 2, at.height);
}

/**
 * The marks of "lttctl mark", as flags on the axis.
 *
 * @param {CanvasRenderingContext2D} context
 * @param {Geometry} at
 * @param {Sheet} marks
 */
export function drawMarks(context, at, marks) {
	let last = -1;

	context.fillStyle = colours.found;
	for (const time of marks.numbers("time")) {
		const x = Math.round(at.x(time));

		if (x === last || x < at.left || x > at.width)
			continue;
		context.fillRect(x, 0, 1, at.height);
		context.fillRect(x, 0, 7, 5);
		last = x;
	}
}
