// The timeline's pointer and keys. Both point at a result, which a tooltip describes.

class TimelineControls {
  constructor(timeline, tooltip, { pick, zoom }) {
    Object.assign(this, { timeline, tooltip, pick, zoom, pointed: null });
    const { canvas } = timeline;
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      timeline.drag = [event.offsetX, event.offsetX];
    };
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = (event) => this.release(event);
    // A click comes after the browser has moved the focus, so the answer may scroll and take it.
    canvas.onclick = () => this.clicked && pick(this.clicked);
    canvas.onpointercancel = () => {
      timeline.drag = null;
      timeline.draw();
    };
    canvas.onpointerleave = canvas.onblur = () => this.pointAt(null);
    canvas.onfocus = () => canvas.matches(":focus-visible") && this.pointAt(this.start);
    canvas.onkeydown = (event) => this.press(event);
  }

  // Where the keys go on from.
  get start() {
    const { results: listed, current } = this.timeline.shown;
    return [this.pointed, current].find((result) => listed.includes(result)) ?? listed[0];
  }

  move({ offsetX, offsetY }) {
    const { timeline } = this;
    if (!timeline.drag) return this.pointAt(timeline.resultAt(offsetX, offsetY));
    timeline.drag[1] = offsetX;
    this.pointAt(null);
    timeline.draw();
  }

  release({ offsetX, offsetY }) {
    const { timeline } = this;
    this.clicked = null;
    if (!timeline.drag || !timeline.scale) return;
    const [left, right] = extentOf(timeline.drag);
    timeline.drag = null;
    if (right - left > 5) this.zoom([left, right].map((x) => timeline.scale.value(x)));
    else this.clicked = timeline.resultAt(offsetX, offsetY);
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // Alt and Left is Back
    const listed = this.timeline.shown.results; // the latest is first
    const { start } = this;
    const step = (by) => this.pointAt(listed[listed.indexOf(start) + by] ?? start);
    const pick = () => start && this.pick(start);
    const action = {
      ArrowLeft: () => step(1),
      ArrowRight: () => step(-1),
      Home: () => this.pointAt(listed.at(-1)),
      End: () => this.pointAt(listed[0]),
      Enter: pick,
      " ": pick,
      "+": () => start && this.zoomAround(start),
      "-": () => this.zoom(null),
      Escape: () => this.pointAt(null),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  zoomAround(result) {
    const { low, high } = this.timeline.scale;
    const middle = this.timeline.scale.value(this.timeline.placeOf(result).x);
    const reach = Math.max(1, (high - low) / 4);
    this.zoom([middle - reach, middle + reach]);
    this.pointAt(result);
  }

  pointAt(result) {
    const { timeline, tooltip } = this;
    this.pointed = result;
    tooltip.hidden = !result;
    if (!result) return;
    tooltip.replaceChildren(
      element("div", { class: "id" }, result.id),
      result.weight > 1 ? `and ${grouped(result.weight - 1)} more about then` : "",
      element("div", {}, describeSpan(result)),
      element("div", { class: "muted" }, shortened(result.summary, 120)),
      element("div", { class: "muted keys" }, "← → move, Enter picks, + and − zoom"),
    );
    const { x, y } = timeline.placeOf(result);
    const room = timeline.canvas.clientWidth - tooltip.offsetWidth;
    const left = Math.max(0, Math.min(x - tooltip.offsetWidth / 2, room));
    tooltip.style.left = `${left}px`;
    tooltip.style.top = `${y + Timeline.LANE / 2 + 4}px`;
    tooltip.style.setProperty("--tip", `${x - left}px`);
  }
}
