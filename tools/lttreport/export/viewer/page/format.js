// SPDX-License-Identifier: GPL-2.0
/* Values as text. The tables, the timeline and the details all use these. */

/**
 * Three significant digits in the largest unit that leaves one before the point.
 *
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 */
function scaled(value, step, units) {
	let unit = 0;

	for (; value >= 999.5 && unit < units.length - 1; unit++)
		value /= step;
	return `${value.toFixed(unit ? Number(value < 99.95) + Number(value < 9.995) : 0)} ${
		units[unit]}`;
}

/** @param {number} ns */
export function duration(ns) {
	return ns ? scaled(ns, 1000, ["ns", "µs", "ms", "s"]) : "0";
}

/** @param {number} size */
export function bytes(size) {
	return size ? scaled(size, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]) : "0";
}

/**
 * A moment, cut to so many decimals of a second.
 *
 * @param {number} ns
 */
export function moment(ns, decimals = 6) {
	const digits = Math.round(ns).toFixed(0).padStart(10, "0");

	return `${digits.slice(0, -9)}${decimals ? "." : ""}${digits.slice(-9).slice(0, decimals)} s`;
}

const grouped = new Intl.NumberFormat("en");

/** @param {number} number */
export function count(number) {
	return grouped.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
	return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} fraction */
export function percent(fraction) {
	return `${(100 * fraction).toFixed(1)}%`;
}

/**
 * A traced program chooses its names. This spells out the bytes of controls, and of characters
 * that break a line or turn its direction, as the commands do.
 *
 * @param {string} raw
 */
export function visible(raw) {
	return raw.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, character =>
		({ "\n": "\\n", "\t": "\\t" })[character] ??
		Array.from(new TextEncoder().encode(character),
			byte => `\\x${byte.toString(16).padStart(2, "0")}`).join(""));
}

/**
 * As a shell would take them.
 *
 * @param {string[]} words
 */
export function commandLine(words) {
	return words.map(word =>
		/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`).join(" ");
}
