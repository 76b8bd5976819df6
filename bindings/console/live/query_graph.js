// A query's tables and views in layers, each after all that it reads. The browser lays the boxes
// out, across on a wide screen and down on a narrow one, and the edges are drawn to where they lie.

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
    const isAcross = getComputedStyle(this.frame).flexDirection === "row";
    const at = (along, aside) => (isAcross ? `${along},${aside}` : `${aside},${along}`);
    const placeOf = ({ box: { offsetLeft: x, offsetTop: y, offsetWidth: w, offsetHeight: h } }) =>
      isAcross
        ? { start: x, end: x + w, middle: y + h / 2 }
        : { start: y, end: y + h, middle: x + w / 2 };
    const edges = this.nodes.flatMap((node) =>
      node.reads.flatMap((read) => {
        const [from, to] = [placeOf(read), placeOf(node)];
        const bend = (from.end + to.start) / 2;
        const curve = `M${at(from.end, from.middle)} C${at(bend, from.middle)} ${at(bend, to.middle)}`;
        const end = node.stream ? to.start - 6 : to.start;
        const edge = `${curve} ${at(end, to.middle)} L${at(node.stream ? end : to.end, to.middle)}`;
        const arrow = `M${at(to.start, to.middle)} l${at(-7, -4)} ${at(0, 8)}z`;
        const line = shape("path", { class: "edge", d: edge });
        return node.stream ? [line, shape("path", { class: "arrow", d: arrow })] : [line];
      }),
    );
    this.svg.replaceChildren(...edges);
  }
}
