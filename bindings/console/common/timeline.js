// A lane for each output, with a band over the time that each result covers, and a bar wherever it
// has results: the more, the taller.

class Timeline {
  static LANE = 30;
  static AXIS = 32;
  static BAR = 4;

  constructor(canvas) {
    this.canvas = canvas;
    this.shown = { results: [] };
    this.drag = null; // its two ends, in pixels
    this.setExtent([], []);
  }

  // The lanes, and the results whose times it shows when it is not zoomed.
  setExtent(views, results) {
    this.views = views;
    this.whole = extentOf(results.flatMap(({ span }) => [span.start, span.end]));
    this.canvas.style.height = `${views.length * Timeline.LANE + Timeline.AXIS}px`;
  }

  // A window's bar is in the middle of what is in sight of its band, since its end is the start of
  // the next hour or day. Any other result's is at its time.
  placeOf(result) {
    const { scale } = this;
    const inSight = (time) => Math.max(scale.from, Math.min(scale.place(time), scale.to));
    const [left, right] = [inSight(result.span.start), inSight(result.span.end)];
    const y = (this.views.indexOf(result.stream.name) + 0.5) * Timeline.LANE;
    return { left, right, x: endsWindow(result) ? (left + right) / 2 : right, y };
  }

  // The nearest lane, then the nearest band in it, then the nearest bar.
  resultAt(across, down) {
    return nearest(this.shown.results, (result) => {
      const { left, right, x, y } = this.placeOf(result);
      const outside = Math.max(0, left - Timeline.BAR - across, across - right - Timeline.BAR);
      return 1e6 * Math.abs(y - down) + 100 * outside + Math.abs(x - across);
    });
  }

  // `shown` is { results, range, current, caused }. A result with a `weight` stands for so many.
  draw(shown = this.shown) {
    this.shown = shown;
    const { pen, width, height } = startDrawing(this.canvas);
    const range = shown.range ?? this.whole;
    if (width === 0 || range[0] > range[1]) return;
    const names = this.views.map((view) => shortened(view, width < 500 ? 12 : 24));
    const left = Math.max(...names.map((name) => pen.measureText(name).width)) + 30;
    this.scale = new Scale(range, left, width - 36, HOUR);
    drawTimeAxis(pen, this.scale, 0, height - Timeline.AXIS);

    pen.textAlign = "left";
    names.forEach((name, lane) => {
      const y = (lane + 0.5) * Timeline.LANE;
      pen.fillStyle = colour("ink");
      pen.fillText(name, 0, y);
      pen.fillStyle = colour("line");
      pen.fillRect(left - 12, y, width, 1);
    });
    this.drawBands(pen, shown.results, "band");
    if (shown.results.includes(shown.current)) this.drawBands(pen, [shown.current], "current-band");
    const bars = this.barsOf(shown.results);
    const most = extentOf(bars.map((bar) => bar.count))[1];
    this.drawBars(pen, bars, most, "result");
    this.drawBars(pen, this.barsOf(shown.caused), most, "picked");
    if (shown.results.includes(shown.current)) {
      const { x, y } = this.placeOf(shown.current);
      drawRing(pen, x, y, "ink");
    }

    if (!this.drag) return;
    pen.globalAlpha = 0.15;
    pen.fillStyle = colour("result");
    pen.fillRect(this.drag[0], 0, this.drag[1] - this.drag[0], height - Timeline.AXIS);
  }

  // A pixel short at each end, so that consecutive windows stay apart.
  drawBands(pen, some, name) {
    pen.fillStyle = colour(name);
    for (const result of some) {
      const { left, right, y } = this.placeOf(result);
      if (right - left > Timeline.BAR) pen.fillRect(left + 1, y - 6, right - left - 2, 12);
    }
  }

  barsOf(some) {
    const bars = new Map();
    for (const result of some) {
      if (result.milliseconds < this.scale.low || result.span.start > this.scale.high) continue;
      const { x, y } = this.placeOf(result);
      const key = Math.round(x / (Timeline.BAR + 1)) + y * 1e4;
      if (!bars.has(key)) bars.set(key, { x, y, count: 0 });
      bars.get(key).count += result.weight ?? 1;
    }
    return [...bars.values()];
  }

  drawBars(pen, bars, most, name) {
    pen.fillStyle = colour(name);
    for (const { x, y, count } of bars) {
      const height = 8 + (Timeline.LANE - 14) * Math.min(1, count / most);
      pen.fillRect(x - Timeline.BAR / 2, y - height / 2, Timeline.BAR, height);
    }
  }
}
