// SPDX-License-Identifier: GPL-2.0
/* Every call. A call is known by its row, and the rows are in the order in which calls ended. */
import { visible } from "ltt/format.js";
import { firstWhere, groupRows, remembered, rowsWhere } from "ltt/rows.js";

/* As in calls.c, and as enum call_outcome. */
export const ENTERED = 1, ASLEEP = 2, UNLISTED = 4, DELIBERATE = 8, DELIBERATE_WITHOUT_LOCK = 16,
	INFERRED = 32;
export const RETURNED = 0, CUT = 2, PENDING = 3;

export class Calls {
	/**
	 * @param {Sheet} sheet
	 * @param {number} lanes more than any lane's number
	 */
	constructor(sheet, lanes) {
		this.sheet = sheet;
		this.lane = sheet.numbers("thread");
		this.end = sheet.numbers("end");
		this.elapsed = sheet.numbers("elapsed");
		this.flags = sheet.numbers("flags");
		this.outcome = sheet.numbers("outcome");
		this.names = sheet.texts("name");
		this.listed = rowsWhere(sheet.rows, call => !(this.flags[call] & UNLISTED));
		this.byLane = groupRows(this.lane, lanes, this.listed);
		this.inOrder = remembered(() => Uint32Array.from(Array.from(this.listed)
			.sort((a, b) => this.begin(a) - this.begin(b))));
	}

	/** @param {number} call */
	begin(call) {
		return this.end[call] - this.elapsed[call];
	}

	/**
	 * @param {number} call
	 * @returns {Period}
	 */
	period(call) {
		return { from: this.begin(call), to: this.end[call] };
	}

	/**
	 * @param {number} call
	 * @param {Period} period
	 */
	overlaps(call, { from, to }) {
		return this.end[call] >= from && this.begin(call) <= to;
	}

	/** @param {number} call */
	name(call) {
		return this.names.words[this.names.ids[call]];
	}

	/** @param {number} call */
	file(call) {
		return this.sheet.text("path", call) ?? this.sheet.text("file", call);
	}

	/**
	 * As the log has it.
	 *
	 * @param {number} call
	 */
	line(call) {
		return visible(`${this.name(call) ?? "?"}(${this.sheet.text("args", call) ?? "..."}) = ${
			this.sheet.text("result", call) ?? "?"}`);
	}

	/**
	 * Why the call may have lasted longer than the trace shows, or "".
	 *
	 * @param {number} call
	 */
	caveat(call) {
		return [
			this.flags[call] & ENTERED ? "" : "entry not seen",
			["", "", "exit not seen", "unfinished"][this.outcome[call]],
		].filter(Boolean).join(", ");
	}

	/**
	 * The index in @calls of the first that ends at or after @time.
	 *
	 * @param {Uint32Array} calls of one lane
	 * @param {number} time
	 */
	firstFrom(calls, time, low = 0) {
		return firstWhere(calls.length, i => this.end[calls[i]] >= time, low);
	}

	/**
	 * The lane's call at @time, or else the nearest within @slack of it, or else -1.
	 *
	 * @param {number} lane
	 * @param {number} time
	 */
	at(lane, time, slack = 0, calls = this.byLane[lane]) {
		const next = this.firstFrom(calls, time);
		const ahead = next < calls.length ? this.begin(calls[next]) - time : Infinity;
		const behind = next ? time - this.end[calls[next - 1]] : Infinity;

		return Math.min(ahead, behind) > slack ? -1 : calls[ahead <= behind ? next : next - 1];
	}

	/**
	 * @param {number} call
	 * @returns {Place}
	 */
	place(call) {
		return { lane: this.lane[call], time: this.begin(call), call };
	}
}
