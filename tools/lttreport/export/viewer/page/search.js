// SPDX-License-Identifier: GPL-2.0
/*
 * What a query finds. It is a list of words, each of which must occur, in any case. A word in
 * double quotes must occur as a whole word.
 */
import { visible } from "ltt/format.js";
import { groupRows, remembered } from "ltt/rows.js";

/* Each word has a bit. Those beyond so many share the last. */
const BITS = 30;

/** @param {string} query */
function patternsOf(query) {
	return Array.from(query.matchAll(/"([^"]*)"|[^\s"]+/g), ([bare, quoted]) => {
		const word = (quoted ?? bare).trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

		return word && new RegExp(quoted ? `(?<![\\p{L}\\d_])${word}(?![\\p{L}\\d_])` : word, "iu");
	}).flatMap(pattern => pattern || []);
}

export class Search {
	/**
	 * @param {Trace} trace
	 * @param {string} query
	 */
	constructor(trace, query) {
		const patterns = patternsOf(query);

		this.trace = trace;
		this.groups = patterns.slice(0, BITS).map((pattern, bit) =>
			bit < BITS - 1 ? [pattern] : patterns.slice(bit));
		this.active = patterns.length > 0;
		this.all = 2 ** this.groups.length - 1;
		/* Else "dd" or "cc" would be found in most addresses. */
		this.readsAddresses = /0x/i.test(query);
		this.found = remembered(() => this.find());
	}

	/**
	 * The words that occur in a text, as bits.
	 *
	 * @param {string} raw
	 */
	bits(raw) {
		const text = visible(raw);

		return this.groups.reduce((bits, group, bit) =>
			group.every(pattern => pattern.test(text)) ? bits | 1 << bit : bits, 0);
	}

	/** @param {string} text */
	matches(text) {
		return this.bits(text) === this.all;
	}

	/**
	 * For each call, the words that occur in it or in its thread's name.
	 */
	bitsOfCalls() {
		const { calls, lanes } = this.trace;
		const ofLanes = lanes.map(lane => this.bits(lane.name));
		const bits = new Int32Array(calls.lane.length);

		for (let call = 0; call < bits.length; call++)
			bits[call] = ofLanes[calls.lane[call]] ?? 0;
		for (const name of ["name", "comm", "args", "path", "file", "error", "waits_on"]) {
			const { ids, words } = calls.sheet.texts(name);
			const plain = name === "args" && !this.readsAddresses;
			const ofWords = Int32Array.from(words, word =>
				word ? this.bits(plain ? word.replace(/\b0x[\da-f]+/g, "") : word) : 0);

			for (let call = 0; call < bits.length; call++)
				bits[call] |= ofWords[ids[call]];
		}
		return bits;
	}

	find() {
		const { trace, all } = this, { calls } = trace;
		const bits = this.bitsOfCalls();
		const list = calls.listed.filter(call => bits[call] === all);
		const byLane = groupRows(calls.lane, trace.lanes.length, list);
		const lanes = new Set(trace.ordered.filter(lane => byLane[lane.number].length ||
			(lane.selected && this.matches(`${lane.name} ${trace.commandOf(lane)}`))));

		return { has: (/** @type {number} */ call) => bits[call] === all, list, byLane, lanes };
	}
}
