// SPDX-License-Identifier: GPL-2.0
/* The types that several modules share. Every time is in ns since the trace began. */

/* TypeScript 4.8 does not know it yet. */
declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
	constructor(format: "deflate");
}

type Lane = import("ltt/lane.js").Lane;
type Sheet = import("ltt/pack.js").Sheet;
type Trace = import("ltt/trace.js").Trace;
type View = import("ltt/view.js").View;
type Search = import("ltt/search.js").Search;

type Numbers = Uint8Array | Uint16Array | Int32Array | Float64Array;

/* Row n has words[ids[n]]. Word 0 is null, for what is not known. */
interface Texts {
	ids: Numbers;
	words: (string | null)[];
}

/* Both ends are included. */
interface Period {
	from: number;
	to: number;
}

interface Host extends Period {
	name: string;
	abi: string;
	ending: number;
	subject: number;
	first_process: number;
	/* States, events and reports. */
	lacks: string[];
}

/* A row with the keys that the command's JSON has. */
type Row = Record<string, any>;

interface Summary {
	begin_ns: number;
	end_ns: number;
	duration_ns: number;
	lost: number;
	complete: boolean;
	notes: string[];
	several: boolean;
	events: number;
	limit: number;
	merged: boolean;
	shortest_span_ns: number;
	shortest_call_ns: number;
	rows: number;
	filter: string[];
	narrowed: boolean;
	directories: string[];
	hosts: Host[];
	open_files: Row[];
}

/* The first three reports are there only if the page is merged. */
interface Facts {
	summary: Summary;
	time: Record<string, Row[]>;
	syscalls: Record<string, Row[]>;
	files: Record<string, any[]>;
	procs: Record<string, Row[]>;
	stalls: Record<string, Row[]>;
	info: Record<string, Row[]>;
}

/* A whole lane, a moment in it, or a call. Lane 0 and call -1 are none. */
interface Place {
	lane: number;
	time: number | null;
	call: number;
}

/* All that the URL holds. */
interface State {
	shown: Period;
	top: number;		/* the lanes that are scrolled out of sight */
	range: Period | null;
	place: Place | null;
	query: string;
	table: string;
	sort: string;		/* a column's key, after "-" for descending; or "" */
	page: number;
	path: number;		/* the lane whose critical path is drawn, or 0 */
	arrows: boolean;
	idle: boolean;		/* threads that never ran are shown too */
	active: boolean;	/* only the threads that run in view have lanes */
	theme: string;
	frame: string[];	/* that the flame graph is zoomed to */
}

type Value = string | number | boolean | null;

interface Column<R = any> {
	key: string;
	title: string;
	kind: "text" | "long" | "id" | "count" | "duration" | "time" | "bytes" | "share";
	value(row: R): Value;
	/* In place of the usual text for its kind. */
	text?(row: R): string;
	summed?: boolean;
}

interface Table<R = any> {
	columns: Column<R>[];
	rows: ArrayLike<R>;
	/* What to say if there are no rows, and what else the reader must know. */
	empty: string;
	note?: string;
	/* The arguments of lttreport that print it. */
	command?: string;
	/* It is for the whole page, whatever the range. */
	whole?: boolean;
	/* Its rows are stacks, to be drawn as a flame graph. */
	flame?: "on" | "off";
	/* Where a row leads, and whether a place belongs to it. */
	place?(row: R): Place | null;
	holds?(row: R, place: Place): boolean;
	/* Whether the search finds a row, besides by the text in its cells. */
	found?(row: R, search: Search): boolean;
	/* Its cells are not searched. */
	onlyFound?: boolean;
}

/* What the tables are made from. */
interface Scope {
	trace: Trace;
	range: Period;
	/* The range is the whole page. */
	whole: boolean;
	idle: boolean;
	path: number;
	/* Keeps a result for as long as the scope lasts. */
	once<T>(make: (scope: Scope) => T): T;
}

interface TableMaker {
	id: string;
	title: string;
	make(scope: Scope): Table;
}
