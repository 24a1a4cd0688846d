# SPDX-License-Identifier: GPL-2.0
"""Making a page of "lttreport html", and reading what a browser shows of it."""

import json
from urllib.parse import parse_qsl

from browser import SETTLE, Browser
from reports import text

PARTS = 'const { view, panel, timeline } = await (await import("ltt/main.js")).started;'


def make_page(trace, *options, name="page"):
    page = trace.with_name(f"{trace.name}-{name}.html")
    text("html", trace, "-o", page, *options)
    return page


class Viewer(Browser):
    def inside(self, body):
        return self.run(PARTS + body)

    def each(self, selector, expression="element.textContent"):
        return self.run(f"return Array.from(document.querySelectorAll({json.dumps(selector)}),"
                        f" element => {expression})")

    def text(self, selector):
        return "\n".join(self.each(selector, "element.innerText"))

    def box(self, selector):
        return self.each(selector, "element.getBoundingClientRect()")[0]

    def click(self, selector, label=None):
        """On the first such element, or the first whose text begins with `label`."""
        box = self.run(f"""
            const element = Array.from(document.querySelectorAll({json.dumps(selector)}))
                .find(each => each.textContent.startsWith({json.dumps(label or "")}));
            element.scrollIntoView({{ block: "center" }});
            return element.getBoundingClientRect();""")
        self.mouse((box["x"] + min(box["width"] / 2, 20), box["y"] + box["height"] / 2),
                   "Down", "Up")

    def follow(self, script):
        """Runs a script that changes the fragment of the URL."""
        self.run(f"""await new Promise(done => {{
            addEventListener("hashchange", done, {{ once: true }}); {script} }}); {SETTLE}""")

    def url(self):
        return self.run("return location.href")

    def fragment(self):
        return dict(parse_qsl(self.url().partition("#")[2]))

    def shown(self):
        """The first and the last moment on the timeline."""
        return tuple(self.inside("return [view.state.shown.from, view.state.shown.to]"))

    def lanes(self):
        return self.inside("return view.layout.lanes.map(lane => lane.name)")

    def point(self, lane, time):
        """Where a moment is drawn in the lane of this name, or with None on the axis."""
        return self.inside(f"""
            const at = timeline.geometry, box = timeline.canvas.getBoundingClientRect();
            const lane = at.lanes.find(each => each.name === {json.dumps(lane)});
            return [box.x + at.x({time}),
                    box.y + ({json.dumps(lane)} ? at.y(lane.number) + 8 : 10)];""")

    def pixels(self, point, above=0, below=0):
        """The colours in a column of the timeline."""
        return self.inside(f"""
            const box = timeline.canvas.getBoundingClientRect();
            const {{ data }} = timeline.canvas.getContext("2d").getImageData(
                Math.round({point[0]} - box.x), Math.round({point[1] - above} - box.y), 1,
                {above + 1 + below});
            return Array.from(new Uint32Array(data.buffer), (_, i) => "#" + Array.from(
                data.subarray(4 * i, 4 * i + 3),
                byte => byte.toString(16).padStart(2, 0)).join(""));
        """)

    def colour(self, name):
        return self.run("return getComputedStyle(document.documentElement)"
                        f".getPropertyValue('--{name}').trim()")

    def details(self):
        """The facts about the selection, with its heading as "title"."""
        return dict(zip(self.each("#details dt"), self.each("#details dd", "element.innerText")),
                    title=self.text("#details h2"))

    def rows(self, selector="tbody tr"):
        """Those on the screen, by their headings."""
        headings = self.each("#rows thead th")
        return [dict(zip(headings, cells)) for cells in self.each(
            f"#rows {selector}", "Array.from(element.cells, cell => cell.textContent)")]

    def tables(self, *names):
        """All their rows, with the values from which the cells are written."""
        return self.inside(f"""
            const {{ findTable }} = await import("ltt/tabs.js");
            return Object.fromEntries({json.dumps(names)}.map(id => {{
                const {{ table, rows }} = panel.open(findTable(id).maker);
                return [id, Array.from(rows, row => Object.fromEntries(
                    table.columns.map(column => [column.key, column.value(row)])))];
            }}));""")
