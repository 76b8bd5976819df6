// A lane for each output, with a bar wherever it has results: the more, the taller.

class Timeline {
  static LANE = 30;
  static AXIS = 32;
  static BAR = 4;

  constructor(canvas, { pick, zoom }) {
    this.canvas = canvas;
    this.views = [...new Set(results.map((result) => result.stream.name))];
    canvas.style.height = `${this.views.length * Timeline.LANE + Timeline.AXIS}px`;

    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = [event.offsetX, event.offsetX];
    };
    canvas.onpointermove = (event) => {
      if (!this.drag) return;
      this.drag[1] = event.offsetX;
      this.draw();
    };
    canvas.onpointerup = (event) => {
      if (!this.drag) return;
      const [left, right] = extentOf(this.drag);
      this.drag = null;
      if (right - left > 5) return zoom([left, right].map((x) => this.scale.value(x)));
      const result = nearest(this.shown.results, (candidate) => {
        const [x, y] = this.placeOf(candidate);
        return Math.abs(x - event.offsetX) + 100 * Math.abs(y - event.offsetY);
      });
      if (result) pick(result);
    };
  }

  placeOf(result) {
    const lane = this.views.indexOf(result.stream.name);
    return [this.scale.place(result.milliseconds), (lane + 0.5) * Timeline.LANE];
  }

  // `shown` is { results, range, current, caused }.
  draw(shown = this.shown) {
    this.shown = shown;
    if (results.length === 0) return;
    const { pen, width, height } = startDrawing(this.canvas);
    const whole = extentOf(results.map((result) => result.milliseconds));
    const names = this.views.map((view) => shortened(view, 24));
    const left = Math.max(...names.map((name) => pen.measureText(name).width)) + 30;
    this.scale = new Scale(shown.range ?? whole, left, width - 36, HOUR);
    drawTimeAxis(pen, this.scale, 0, height - Timeline.AXIS);

    pen.textAlign = "left";
    names.forEach((name, lane) => {
      const y = (lane + 0.5) * Timeline.LANE;
      pen.fillStyle = colour("ink");
      pen.fillText(name, 0, y);
      pen.fillStyle = colour("line");
      pen.fillRect(left - 12, y, width, 1);
    });
    const bars = this.barsOf(shown.results);
    const most = extentOf(bars.map((bar) => bar.count))[1];
    this.drawBars(pen, bars, most, "result");
    this.drawBars(pen, this.barsOf(shown.caused), most, "picked");
    if (shown.results.includes(shown.current)) drawRing(pen, ...this.placeOf(shown.current), "ink");

    if (!this.drag) return;
    pen.globalAlpha = 0.15;
    pen.fillStyle = colour("result");
    pen.fillRect(this.drag[0], 0, this.drag[1] - this.drag[0], height - Timeline.AXIS);
  }

  barsOf(some) {
    const bars = new Map();
    for (const result of some) {
      const [x, y] = this.placeOf(result);
      if (x < this.scale.from - 1 || x > this.scale.to + 1) continue;
      const key = Math.round(x / (Timeline.BAR + 1)) + y * 1e4;
      if (!bars.has(key)) bars.set(key, { x, y, count: 0 });
      bars.get(key).count += 1;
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
