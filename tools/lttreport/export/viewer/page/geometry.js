// SPDX-License-Identifier: GPL-2.0
/* Where times and lanes lie on the timeline's canvas, in CSS pixels. */

export const AXIS = 24, PITCH = 21, BAR = 17;

/**
 * The width of the column of names.
 *
 * @param {Trace} trace
 */
export function namesWidth(trace) {
	return trace.summary.several ? 230 : 170;
}

export class Geometry {
	/**
	 * @param {View} view
	 * @param {number} width
	 * @param {number} height
	 */
	constructor(view, width, height) {
		this.left = namesWidth(view.trace);
		this.width = width;
		this.height = height;
		this.across = Math.max(width - this.left, 1);
		view.room = { width: this.across, rows: Math.max((height - AXIS) / PITCH, 1) };

		this.from = view.state.shown.from;
		this.to = view.state.shown.to;
		this.perPixel = (this.to - this.from) / this.across;
		this.layout = view.layout;
		this.scrolled = Math.round(view.top * PITCH);
		/* The lanes that are in sight. */
		this.lanes = this.layout.lanes.slice(Math.floor(view.top),
			Math.ceil(view.top + view.room.rows));
	}

	/** @param {number} time */
	x(time) {
		return this.left + (time - this.from) / this.perPixel;
	}

	/**
	 * The same, but never far outside the bars.
	 *
	 * @param {number} time
	 */
	nearX(time) {
		return Math.max(Math.min(this.x(time), this.width + 4), this.left - 4);
	}

	/** @param {number} x */
	time(x) {
		return this.from + (x - this.left) * this.perPixel;
	}

	/**
	 * The top of a lane's bar, or NaN if the timeline does not have that lane.
	 *
	 * @param {number} lane
	 */
	y(lane) {
		return AXIS + 2 + (this.layout.rows.get(lane) ?? NaN) * PITCH - this.scrolled;
	}

	/**
	 * @param {number} y
	 * @returns {Lane | undefined}
	 */
	laneAt(y) {
		return y < AXIS ? undefined :
			this.layout.lanes[Math.floor((y - AXIS + this.scrolled) / PITCH)];
	}
}
