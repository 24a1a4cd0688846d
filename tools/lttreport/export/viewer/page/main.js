// SPDX-License-Identifier: GPL-2.0
/* Unpacks the page's data, and starts each part of the page. */
import { startDetails } from "ltt/details.js";
import { byId } from "ltt/dom.js";
import { startHeader } from "ltt/header.js";
import { startKeys } from "ltt/keys.js";
import { startOverview } from "ltt/overview.js";
import { unpack } from "ltt/pack.js";
import { Panel } from "ltt/panel.js";
import { startPointer } from "ltt/pointer.js";
import { startTheme } from "ltt/theme.js";
import { Timeline } from "ltt/timeline.js";
import { Trace } from "ltt/trace.js";
import { View } from "ltt/view.js";

async function start() {
	const pack = await unpack(JSON.parse(byId("layout").textContent ?? ""),
		byId("data").textContent ?? "");
	const view = new View(new Trace(pack));

	byId("data").remove();
	startTheme(view);
	startHeader(view);
	startOverview(view);
	const timeline = new Timeline(view), panel = new Panel(view);

	startPointer(timeline);
	startDetails(view);
	startKeys(view, panel);
	byId("loading").remove();
	view.draw();
	return { view, timeline, panel };
}

/* The tests and the benchmark reach the page through this. */
export const started = start();

started.catch(error => {
	byId("loading").textContent = `This page cannot be shown, and may be damaged: ${error}`;
});
