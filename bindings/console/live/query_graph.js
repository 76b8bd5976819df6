// A query's tables and views in layers, each after all that it reads. The browser lays the boxes
// out, side by side or on a narrow screen in one column, and the edges are drawn to where they lie.

class QueryGraph {
  constructor(frame) {
    Object.assign(this, { frame, nodes: [], svg: shape("svg", { "aria-hidden": true }) });
    new ResizeObserver(() => this.drawEdges()).observe(frame);
  }

  show(query) {
    if (query === this.query) return;
    this.query = query;
    const layers = this.layersOf(query);
    this.nodes = layers.flat();
    for (const node of this.nodes) {
      node.box = node.stream ? this.box(node) : element("div", { class: "passage" });
    }
    const boxes = (layer) => element("div", { class: "layer" }, ...layer.map((node) => node.box));
    this.frame.replaceChildren(this.svg, ...layers.map(boxes));
  }

  // An edge that skips a layer gets a node without a stream there, which keeps its way clear.
  layersOf(query) {
    const layers = [];
    const nodes = new Map();
    const add = (node) => {
      (layers[node.depth] ??= []).push(node);
      return node;
    };
    const reach = (node, depth) => {
      if (node.depth === depth) return node;
      node.onward ??= add({ depth: node.depth + 1, reads: [node] });
      return reach(node.onward, depth);
    };
    const nodeOf = (stream) => {
      if (nodes.has(stream)) return nodes.get(stream);
      nodes.set(stream, null); // a tracker's views may read each other in a circle
      const reads = query.readBy(stream).map(nodeOf).filter(Boolean);
      const depth = Math.max(-1, ...reads.map((read) => read.depth)) + 1;
      nodes.set(stream, add({ stream, depth, reads: reads.map((read) => reach(read, depth - 1)) }));
      return nodes.get(stream);
    };
    query.streams.forEach(nodeOf);

    // Each lies near the middle of those that it reads, so that few edges cross.
    const middle = ({ reads }) => reads.reduce((sum, read) => sum + read.place / reads.length, 0);
    for (const layer of layers) {
      layer.sort((a, b) => middle(a) - middle(b)).forEach((node, place) => (node.place = place));
    }
    return layers;
  }

  box(node) {
    const { name, kind } = node.stream;
    node.body = element("div");
    return element(
      "a",
      { class: `stream ${kind}`, href: addressOf("query", { view: name }) },
      element("span", { class: "kind" }, kind),
      element("div", { class: "id" }, name),
      node.body,
    );
  }

  // The boxes themselves stay, so that the focus does.
  fill(contentsOf, current) {
    for (const { stream, box, body } of this.nodes.filter((node) => node.stream)) {
      body.replaceChildren(...contentsOf(stream));
      box.setAttribute("aria-current", stream.name === current);
    }
    this.drawEdges();
  }

  drawEdges() {
    const isColumn = getComputedStyle(this.frame).flexDirection === "column";
    const ends = isColumn ? this.nodes.filter((node) => node.stream) : this.nodes;
    const edges = ends.flatMap((node) =>
      node.reads.flatMap((read) => {
        const { path, x, y } = isColumn ? this.arc(read, node) : this.curve(read, node);
        const line = shape("path", { class: "edge", d: path });
        const arrow = shape("path", { class: "arrow", d: `M${x},${y} l-7,-4 0,8z` });
        return node.stream ? [line, arrow] : [line];
      }),
    );
    this.svg.replaceChildren(...edges);
  }

  // These two give an edge's path, and the point of its arrow.
  curve({ box: from }, { box: to, stream }) {
    const [start, y] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight / 2];
    const [x, endY] = [to.offsetLeft, to.offsetTop + to.offsetHeight / 2];
    const bend = (start + x) / 2;
    const through = stream ? "" : ` h${to.offsetWidth + 6}`;
    return { path: `M${start},${y} C${bend},${y} ${bend},${endY} ${x - 6},${endY}${through}`, x, y: endY };
  }

  // In the margin, where a longer one bulges further.
  arc(read, { box: to }) {
    while (!read.stream) [read] = read.reads;
    const [x, y] = [to.offsetLeft, to.offsetTop + 14];
    const start = read.box.offsetTop + read.box.offsetHeight - 10;
    const bulge = x * Math.max(-0.25, 0.4 - (y - start) / 800);
    return { path: `M${x},${start} C${bulge},${start} ${bulge},${y} ${x - 6},${y}`, x, y };
  }
}
