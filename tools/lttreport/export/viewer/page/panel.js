// SPDX-License-Identifier: GPL-2.0
/* The tabs below the timeline, and the link between their rows and the selection. */
import { go, openTable, show } from "ltt/actions.js";
import { button, byId, element, refill } from "ltt/dom.js";
import { flameElement } from "ltt/flame.js";
import { count, counted, duration, moment, visible } from "ltt/format.js";
import { entryOf, remembered } from "ltt/rows.js";
import { nextSort, tableElement } from "ltt/table.js";
import { findTable, makeScope, searchRows, sortRows, TABS } from "ltt/tabs.js";

export class Panel {
	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.scopeFor = remembered(makeScope);
		/** @type {(scope: Scope, search: Search) => Map<Table, ArrayLike<unknown>>} */
		this.foundFor = remembered(() => new Map());
		this.sorted = remembered(sortRows);
		/* The row that was last gone to, and where that led. */
		this.cursor = -1;
		/** @type {Place?} */
		this.cursorPlace = null;
		/** @type {ArrayLike<unknown>?} the rows that the cursor is in */
		this.cursorRows = null;
		/** @type {unknown[]} what the table on the screen was made from */
		this.drawn = [];

		byId("rows").addEventListener("click", ({ target }) => {
			const row = target instanceof Element && target.closest("[data-row]");

			if (row && getSelection()?.isCollapsed)
				this.goToRow(Number(row.getAttribute("data-row")));
		});
		view.watch(["range", "query", "table", "sort", "page", "path", "idle", "frame", "place"],
			() => this.draw());
	}

	/**
	 * A table, and those of its rows that the search finds.
	 *
	 * @param {TableMaker} maker
	 */
	open(maker) {
		const { trace, search, state } = this.view;
		const scope = this.scopeFor(trace, state.range, state.idle, state.path);
		const table = scope.once(maker.make);

		return {
			table,
			rows: entryOf(this.foundFor(scope, search), table, () => searchRows(table, search)),
		};
	}

	/* The table that is on the screen, with its rows in order, and the bounds of its page. */
	get current() {
		const { trace, state } = this.view,
			{ table, rows } = this.open(findTable(state.table).maker);
		const size = trace.summary.rows || Math.max(rows.length, 1);
		const first = Math.max(Math.min(state.page, Math.ceil(rows.length / size) - 1), 0) * size;

		return {
			table, rows: this.sorted(table, rows, state.sort), size, first,
			end: Math.min(first + size, rows.length),
		};
	}

	/** @param {number} index */
	goToRow(index) {
		const { view } = this, { table, rows, size } = this.current;

		if (index < 0 || index >= rows.length)
			return;
		go(view, table.place?.(rows[index]) ?? null);
		view.set({ page: Math.floor(index / size) });
		Object.assign(this, { cursor: index, cursorPlace: view.state.place, cursorRows: rows });
		this.markCursor();
	}

	/**
	 * In a flame graph, this moves the focus among the frames instead.
	 *
	 * @param {1 | -1} step
	 */
	stepRow(step) {
		const { table, first, end } = this.current;
		const frames = Array.from(byId("rows").querySelectorAll("button"));

		if (table.flame) {
			const at = frames.findIndex(frame => frame === document.activeElement);

			frames[at < 0 ? frames.findIndex(frame => frame.hasAttribute("aria-current")) :
				at + step]?.focus();
		} else {
			this.goToRow(this.cursor >= first && this.cursor < end ? this.cursor + step : first);
		}
	}

	/** @param {1 | -1} step */
	stepPage(step) {
		const { first, size, rows } = this.current, next = first + step * size;

		if (next >= 0 && next < rows.length)
			this.view.set({ page: next / size });
	}

	/** @param {1 | -1} step */
	stepTable(step) {
		const { tab: { tables }, maker } = findTable(this.view.state.table);

		openTable(this.view,
			tables[(tables.indexOf(maker) + step + tables.length) % tables.length].id);
	}

	/**
	 * Sorts by the next column or the one before. With 0, it reverses the order.
	 *
	 * @param {number} step
	 */
	stepSort(step) {
		const { columns } = this.current.table, { sort } = this.view.state;
		const at = columns.findIndex(({ key }) => key === sort.replace(/^-/, ""));
		const column = columns.at(at < 0 ? Math.min(step, 0) : (at + step) % columns.length);

		if (column)
			this.sortBy(nextSort(column, sort));
	}

	/** @param {string} sort */
	sortBy(sort) {
		this.view.set({ sort, page: 0 });
	}

	/* A selection that was made elsewhere puts the cursor on its row, and turns to that page. */
	followSelection() {
		const { view } = this, { place } = view.state, { table, rows, size } = this.current;
		const isNew = place !== this.cursorPlace, isFirst = !this.cursorRows;

		if (!isNew && rows === this.cursorRows)
			return;
		this.cursor = place && table.holds ?
			Array.prototype.findIndex.call(rows, row => table.holds?.(row, place)) : -1;
		/* Whoever sorts wants the first rows, and a link says which page it wants. */
		if (this.cursor >= 0 && !isFirst && (isNew || table !== this.drawn[0]))
			view.set({ page: Math.floor(this.cursor / size) });
		Object.assign(this, { cursorPlace: place, cursorRows: rows });
	}

	markCursor(scroll = true) {
		const rows = byId("rows"), row = rows.querySelector(`[data-row="${this.cursor}"]`);

		rows.querySelector("tr[aria-current]")?.removeAttribute("aria-current");
		row?.setAttribute("aria-current", "true");
		if (scroll)
			row?.scrollIntoView({ block: "nearest" });
	}

	drawTabs() {
		const { view } = this, { tab, maker } = findTable(view.state.table);

		refill(byId("tabs"), TABS.map((each, i) =>
			button(each.title, () => openTable(view, each.tables[0].id), {
				"aria-pressed": String(each === tab), title: `Key: ${i + 1}`,
				"data-key": `tab-${i}`,
			})));
		refill(byId("tables"), tab.tables.map(each => {
			const { table, rows } = this.open(each);

			return button(table.flame ? each.title : `${each.title} (${count(rows.length)})`,
				() => openTable(view, each.id),
				{ "aria-pressed": String(each === maker), title: "Key: t", "data-key": each.id });
		}));
	}

	/** @param {Table} table */
	drawRange(table) {
		const { view } = this, { range } = view.state;

		byId("range").classList.toggle("warning", Boolean(range && table.whole));
		refill(byId("range"), !range ? ["Drag along the axis to choose a range"] : [
			element("span", {}, table.whole ? "This table is for the whole page, not the range" :
				`Range: ${duration(range.to - range.from)} from ${moment(range.from)}`),
			button("Zoom", () => show(view, range)),
			button("Clear", () => view.jump({ range: null, page: 0 })),
		]);
	}

	/**
	 * @param {Table} table
	 * @param {(Node | string)[]} first
	 */
	drawFooter(table, first) {
		const { trace, state: { range } } = this.view;

		refill(byId("footer"), [
			...first, element("span", { id: "remark" }, table.note ?? ""),
			table.command ? element("code", { title: "The command that prints this table" },
				visible(trace.command(table.command, range ?? trace.period))) : "",
		]);
	}

	drawRows() {
		const { view } = this, { table, rows, first, end } = this.current;
		const unfound = table.rows.length - rows.length;

		if (!rows.length) {
			refill(byId("rows"), [element("p", { class: "empty" }, unfound ?
				`The search matches none of this table's ${counted(unfound, "row")}.` :
				table.empty)]);
			this.drawFooter(table, []);
		} else if (table.flame) {
			const { graph, remark } = flameElement(view, table);
			const hadFocus = byId("rows").contains(document.activeElement);

			refill(byId("rows"), [graph]);
			if (hadFocus)
				/** @type {HTMLElement?} */ (graph.querySelector("[aria-current]"))?.focus();
			this.drawFooter(table, [remark]);
		} else {
			refill(byId("rows"), [tableElement(table, rows,
				{ first, end, sort: view.state.sort, onSort: sort => this.sortBy(sort) })]);
			this.drawFooter(table, [
				...end - first === rows.length ? [] : [
					button("Previous", () => this.stepPage(-1),
						{ title: "Key: K", "data-key": "previous" }),
					button("Next", () => this.stepPage(1), { title: "Key: J", "data-key": "next" }),
				],
				element("span", { id: "extent" }, `Rows ${count(first + 1)}–${count(end)} of ${
					count(rows.length)}${unfound ? `; the search hides ${count(unfound)}` : ""}.`),
			]);
		}
	}

	draw() {
		const { view } = this, before = this.cursorPlace;

		this.followSelection();
		const { table, rows, first } = this.current;
		const wanted = [table, rows, first, view.search, view.state.frame];
		const onlyReordered = table === this.drawn[0] && rows !== this.drawn[1];

		if (wanted.some((part, i) => part !== this.drawn[i])) {
			this.drawn = wanted;
			this.drawTabs();
			this.drawRange(table);
			this.drawRows();
			byId("rows").scrollTop = 0;
		}
		this.markCursor(!onlyReordered || before !== this.cursorPlace);
	}
}
