// SPDX-License-Identifier: GPL-2.0
/* Who woke whom. A wake-up is known by its row, and the rows are in order of time. */
import { BLOCKED, RUNNABLE } from "ltt/lane.js";
import { firstWhere, groupRows, remembered } from "ltt/rows.js";

export class Wakes {
	/**
	 * @param {Sheet} sheet
	 * @param {Lane[]} lanes by number
	 */
	constructor(sheet, lanes) {
		this.sheet = sheet;
		this.lanes = lanes;
		this.time = sheet.numbers("time");
		this.waker = sheet.numbers("waker");
		this.woken = sheet.numbers("woken");
		this.byWaker = remembered(() => groupRows(this.waker, lanes.length));
		this.byWoken = remembered(() => groupRows(this.woken, lanes.length));
	}

	/**
	 * The lane of its waker, or of the CPU if an interrupt did it.
	 *
	 * @param {number} wake
	 */
	source(wake) {
		return this.waker[wake] || this.sheet.number("cpu", wake);
	}

	/**
	 * When the woken thread next ran.
	 *
	 * @param {number} wake
	 */
	arrival(wake) {
		const lane = this.lanes[this.woken[wake]];
		let span = lane.spanAfter(this.time[wake]);

		while (lane.states[span] === BLOCKED || lane.states[span] === RUNNABLE)
			span++;
		return Math.max(lane.edges[span], this.time[wake]);
	}

	/**
	 * @param {Uint32Array} wakes
	 * @param {Period} period
	 */
	within(wakes, { from, to }) {
		return wakes.subarray(firstWhere(wakes.length, i => this.time[wakes[i]] >= from),
			firstWhere(wakes.length, i => this.time[wakes[i]] > to));
	}

	/**
	 * @param {number} lane
	 * @param {Period} period
	 */
	into(lane, period) {
		return this.within(this.byWoken()[lane], period);
	}

	/**
	 * @param {number} lane
	 * @param {Period} period
	 */
	outOf(lane, period) {
		return this.within(this.byWaker()[lane], period);
	}

	/**
	 * The longest span in which a thread was blocked, counting only what lies in @period; or -1.
	 *
	 * @param {Lane} lane
	 * @param {Period} period
	 */
	longestSleep(lane, { from, to }) {
		const { edges, states } = lane;
		let found = -1, longest = 0;

		for (let span = lane.spanAfter(from); span < states.length && edges[span] < to; span++) {
			const length = Math.min(edges[span + 1], to) - Math.max(edges[span], from);

			if (states[span] === BLOCKED && length > longest)
				[found, longest] = [span, length];
		}
		return found;
	}

	/**
	 * The wake-up that ended a sleep, or -1. It may come just before the thread leaves its CPU.
	 *
	 * @param {Lane} lane
	 * @param {number} span
	 * @param {number} since the earliest time at which it can have come
	 */
	ending(lane, span, since) {
		let before = span - 1;

		while (before >= 0 && lane.states[before] !== BLOCKED && lane.edges[before] > since)
			before--;
		if (lane.states[before] === BLOCKED)
			since = Math.max(since, lane.edges[before + 1] + 1);
		return this.into(lane.number, { from: since, to: lane.edges[span + 1] }).at(-1) ?? -1;
	}
}
