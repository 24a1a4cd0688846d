// SPDX-License-Identifier: GPL-2.0
/* Reads what pack.c has written. A column is decoded when it is first asked for. */

/**
 * @typedef {{name: string, coding: string, least: number, most: number, bytes: number,
 *	words: number}} ColumnLayout
 * @typedef {{name: string, rows: number, columns: ColumnLayout[]}} SheetLayout
 */

const TOKEN_REPEAT = 0, TOKEN_MINUS = 2;
const CODE_NEW_WORD = 1;

/**
 * @param {ColumnLayout} layout
 * @param {number} rows
 * @returns {Numbers}
 */
function arrayFor({ least, most }, rows) {
	if (least >= 0 && most < 2 ** 16)
		return most < 2 ** 8 ? new Uint8Array(rows) : new Uint16Array(rows);
	return least >= -(2 ** 31) && most < 2 ** 31 ? new Int32Array(rows) : new Float64Array(rows);
}

/**
 * @param {Uint8Array} data
 * @param {string} coding
 * @param {Numbers} values
 */
function decode(data, coding, values) {
	const isStep = coding === "step", isText = coding === "text";
	let row = 0, code = 0, value = 0, words = 0;

	for (let at = 0; at < data.length;) {
		const kind = data[at] & 3;
		let rest = (data[at] & 0x7f) >> 2;

		for (let weight = 32; data[at++] & 0x80; weight *= 128)
			rest += (data[at] & 0x7f) * weight;
		if (kind !== TOKEN_REPEAT)
			code = kind === TOKEN_MINUS ? -rest : rest;
		for (let left = kind === TOKEN_REPEAT ? rest : 1; left; left--) {
			if (isText)
				value = code === CODE_NEW_WORD ? ++words : code && code - 1;
			else
				value = isStep ? value + code : code;
			values[row++] = value;
		}
	}
	return values;
}

export class Sheet {
	/**
	 * @param {SheetLayout} layout
	 * @param {(length: number) => Uint8Array} take gives the next bytes of the data
	 */
	constructor({ rows, columns }, take) {
		this.rows = rows;
		this.columns = new Map(columns.map(layout => [layout.name, {
			layout,
			data: take(layout.bytes),
			json: take(layout.words),
			/** @type {Numbers?} */
			values: null,
			/** @type {Texts?} */
			texts: null,
		}]));
	}

	/**
	 * A sheet without rows has no columns, so any name gives an empty one.
	 *
	 * @param {string} name
	 */
	numbers(name) {
		const column = this.columns.get(name);

		if (!column)
			return new Uint8Array();
		if (!column.values) {
			column.values = decode(column.data, column.layout.coding,
				arrayFor(column.layout, this.rows));
		}
		return column.values;
	}

	/**
	 * @param {string} name
	 * @returns {Texts}
	 */
	texts(name) {
		const column = this.columns.get(name);

		if (!column)
			return { ids: new Uint8Array(), words: [null] };
		if (!column.texts) {
			const words = JSON.parse(`[${new TextDecoder().decode(column.json)}]`);

			column.texts = { ids: this.numbers(name), words: [null, ...words] };
		}
		return column.texts;
	}

	/**
	 * @param {string} name
	 * @param {number} row
	 */
	number(name, row) {
		return this.numbers(name)[row];
	}

	/**
	 * @param {string} name
	 * @param {number} row
	 */
	text(name, row) {
		const { ids, words } = this.texts(name);

		return words[ids[row]];
	}
}

/** @param {string} base64 */
async function inflate(base64) {
	const text = atob(base64), deflated = new Uint8Array(text.length);
	const stream = new DecompressionStream("deflate");
	const writer = stream.writable.getWriter();

	for (let i = 0; i < text.length; i++)
		deflated[i] = text.charCodeAt(i);
	const [inflated] = await Promise.all([
		new Response(stream.readable).arrayBuffer(), writer.write(deflated), writer.close(),
	]);

	return new Uint8Array(inflated);
}

/**
 * @param {SheetLayout[]} layout
 * @param {string} base64
 * @returns {Promise<{sheets: Record<string, Sheet>, facts: Facts}>}
 */
export async function unpack(layout, base64) {
	const data = await inflate(base64);
	let at = 0;
	const take = (/** @type {number} */ length) => data.subarray(at, at += length);
	const sheets = Object.fromEntries(layout.map(sheet => [sheet.name, new Sheet(sheet, take)]));

	return { sheets, facts: JSON.parse(new TextDecoder().decode(data.subarray(at))) };
}
