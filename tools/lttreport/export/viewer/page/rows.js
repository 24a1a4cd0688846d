// SPDX-License-Identifier: GPL-2.0
/* Searching, grouping and choosing among the rows of a sheet, by their numbers. */

/**
 * The first index below @length for which @reached holds, or else @length. It must hold for all
 * that follow.
 *
 * @param {number} length
 * @param {(index: number) => boolean} reached
 */
export function firstWhere(length, reached, low = 0) {
	for (let high = length; low < high;) {
		const middle = (low + high) >>> 1;

		if (reached(middle))
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

/**
 * The rows that pass a test, in order.
 *
 * @param {number} rows
 * @param {(row: number) => unknown} test
 */
export function rowsWhere(rows, test) {
	const chosen = new Uint32Array(rows);
	let length = 0;

	for (let row = 0; row < rows; row++) {
		if (test(row))
			chosen[length++] = row;
	}
	return chosen.subarray(0, length);
}

/**
 * For each key below @limit, the rows that have it, in order.
 *
 * @param {Numbers} keys by row
 * @param {number} limit
 * @param {Uint32Array} [rows] if not all
 */
export function groupRows(keys, limit, rows) {
	const length = rows ? rows.length : keys.length;
	const ends = new Uint32Array(limit + 1), all = new Uint32Array(length);

	for (let i = 0; i < length; i++)
		ends[keys[rows ? rows[i] : i] + 1]++;
	for (let key = 0; key < limit; key++)
		ends[key + 1] += ends[key];
	for (let i = 0; i < length; i++) {
		const row = rows ? rows[i] : i;

		all[ends[keys[row]]++] = row;
	}
	return Array.from({ length: limit }, (_, key) => all.subarray(key && ends[key - 1], ends[key]));
}

/**
 * The entry of a map, which is made if there is none.
 *
 * @template Key, Entry
 * @param {Map<Key, Entry>} map
 * @param {Key} key
 * @param {() => Entry} make
 */
export function entryOf(map, key, make) {
	let entry = map.get(key);

	if (entry === undefined)
		map.set(key, entry = make());
	return entry;
}

/**
 * A function that gives its last result again, for as long as its arguments stay the same.
 *
 * @template {unknown[]} Given, Result
 * @param {(...given: Given) => Result} make
 * @returns {(...given: Given) => Result}
 */
export function remembered(make) {
	/** @type {{given: Given, result: Result}?} */
	let last = null;

	return (...given) => {
		if (!last || last.given.some((value, i) => value !== given[i]))
			last = { given, result: make(...given) };
		return last.result;
	};
}
