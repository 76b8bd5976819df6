// A result's ancestry, from the result on the left to its inputs on the right. It starts with a few
// parents of each row, however many there are, and shows more on request.

class Graph {
  static WIDTH = 250;
  static HEIGHT = 34;
  static COLUMN = 295;
  static LINE = 39;
  static FIRST_LINES = 7;
  static FIRST_NODES = 30;
  static MORE = 25;

  constructor(svg, { pick, listSteps }) {
    Object.assign(this, { svg, pick, listSteps });
  }

  // Each row shares its lines out among its parents.
  show(result, measures) {
    this.result = result;
    this.measures = measures;
    this.shownParents = new Map();
    const lines = new Map([[result, Graph.FIRST_LINES]]);
    for (const [row, share] of lines) {
      if (!row.parents || lines.size > Graph.FIRST_NODES) continue;
      const room = row.parents[0]?.kind === "step" ? Math.max(2, Math.floor(share / 2)) : share;
      const count = row.parents.length <= room + 1 ? row.parents.length : Math.max(1, room - 1);
      this.shownParents.set(row, count);
      const steps = row.parents.slice(0, count).filter((parent) => parent.kind === "step").length;
      const each = Math.max(2, Math.floor((share - count + steps) / Math.max(1, steps)));
      for (const parent of row.parents.slice(0, count)) {
        if (!lines.has(parent)) lines.set(parent, each);
      }
    }
  }

  // The current rows, and for each a chain of children that joins it to the result.
  pathsToCurrent() {
    const rows = new Set();
    const children = [this.result, ...this.result.steps];
    for (let row of this.current) {
      const isChild = (child) => child.parents?.includes(row);
      for (; row && !rows.has(row); row = [...rows].find(isChild) ?? children.find(isChild)) {
        rows.add(row);
      }
    }
    return rows;
  }

  // A shared ancestor is placed once, on the lines of the first row that reaches it.
  layOut() {
    const nodes = new Map();
    const paths = this.pathsToCurrent();
    let nextLine = 0;
    const place = (row) => {
      if (nodes.has(row)) return nodes.get(row);
      const node = { row, column: 0 };
      nodes.set(row, node);
      const firstLine = nextLine;
      const count = this.shownParents.get(row) ?? 0;
      const isShown = (parent, rank) => rank < count || paths.has(parent);
      const shown = row.parents?.filter(isShown) ?? [];
      const hidden = row.parents?.filter((parent, rank) => !isShown(parent, rank)) ?? [];
      node.parents = shown.map(place);
      if (hidden.length > 0) node.parents.push(place({ kind: "more", child: row, hidden }));
      if (nextLine === firstLine) nextLine += 1;
      node.line = (firstLine + nextLine - 1) / 2;
      return node;
    };
    place(this.result);
    for (const row of [this.result, ...this.result.steps]) {
      const node = nodes.get(row);
      node?.parents.forEach((parent) => (parent.column = Math.max(parent.column, node.column + 1)));
    }
    return [...nodes.values()];
  }

  // The `current` rows are marked, and always shown.
  draw(current = this.current) {
    this.current = current;
    const nodes = this.layOut();
    for (const node of nodes) {
      node.x = 2 + node.column * Graph.COLUMN;
      node.y = 10 + node.line * Graph.LINE;
    }
    this.svg.setAttribute("width", extentOf(nodes.map((node) => node.x))[1] + Graph.WIDTH + 2);
    this.svg.setAttribute("height", extentOf(nodes.map((node) => node.y))[1] + Graph.HEIGHT + 3);
    replaceKeepingFocus(
      this.svg,
      ...nodes.flatMap((node) => node.parents.map((parent) => this.edge(node, parent))),
      ...nodes.map((node) => (node.row.kind === "more" ? this.more(node) : this.box(node))),
    );
  }

  edge(child, parent) {
    const [x, y] = [child.x + Graph.WIDTH, child.y + Graph.HEIGHT / 2];
    const [endX, endY] = [parent.x, parent.y + Graph.HEIGHT / 2];
    const middle = (x + endX) / 2;
    const curve = `M${x},${y} C${middle},${y} ${middle},${endY} ${endX},${endY}`;
    return shape("path", { class: "edge", d: curve });
  }

  frame({ row, x, y }, style, ...contents) {
    return shape(
      "g",
      {
        class: `node ${style}`,
        transform: `translate(${x},${y})`,
        role: "button",
        "aria-current": this.current.includes(row),
      },
      shape("rect", { width: Graph.WIDTH, height: Graph.HEIGHT, rx: 6 }),
      ...contents,
    );
  }

  // If the cells do not all fit, the measurement comes first, and its name is cut before its value.
  caption(row, most) {
    if (row.summary.length <= most) return row.summary;
    const measure = this.measures.get(row.stream);
    const cells = row.briefCells(measure);
    const excess = cells[0].length + 2 - most;
    if (measure !== null && excess > 0) {
      const { name } = row.stream.columns[measure];
      cells[0] = shortened(name, Math.max(4, name.length - excess)) + cells[0].slice(name.length);
    }
    return shortened(cells.join(" "), most);
  }

  box(node) {
    const { row } = node;
    const isInput = row.kind === "input";
    const time = briefTime(row.time).slice(5);
    const name = shortened(row.stream.name, Math.max(4, 19 - row.suffix.length)) + row.suffix;
    const box = this.frame(
      node,
      isInput ? row.state : row.kind,
      shape("title", {}, [row.id, row.time, row.summary].join("\n")),
      shape("text", { x: 8, y: 14, class: "name" }, name),
      shape("text", { x: Graph.WIDTH - 8, y: 14, "text-anchor": "end" }, time),
      shape("text", { x: isInput ? 22 : 8, y: 28 }, this.caption(row, isInput ? 33 : 35)),
    );
    const mark = row.isLive ? "m5,-5 5,5 -5,5 -5,-5z" : "m1,0 a4,4 0 1 1 8,0 a4,4 0 1 1 -8,0";
    if (isInput) box.append(shape("path", { d: `M7,24 ${mark}` }));
    return pickable(box, row, () => this.pick(row));
  }

  more(node) {
    const { child, hidden } = node.row;
    const kind = hidden[0].kind === hidden.at(-1).kind ? hidden[0].kind : "parent";
    const live = hidden.filter((row) => row.isLive).length;
    const label = `+ ${counted(hidden.length, `more ${kind}`)}`;
    const text = live > 0 ? `${label}, ${grouped(live)} live` : label;
    // A crowd of steps is better searched in their table than drawn.
    const isCrowd = kind === "step" && hidden.length > Graph.MORE;
    const words = shape("text", { x: 8, y: 21 }, isCrowd ? `${text}: list them` : text);
    const open = () => (isCrowd ? this.listSteps(child, hidden[0]) : this.showMore(child, hidden[0]));
    return pickable(this.frame(node, "more", words), node.row, open);
  }

  showMore(child, first) {
    this.shownParents.set(child, (this.shownParents.get(child) ?? 0) + Graph.MORE);
    this.draw();
    elementOf(this.svg, first)?.focus();
  }
}
