// One column of some inputs, over time, and what it may be held against.

class Plot {
  static MOST_SUMS = 30;

  constructor(canvas, pick) {
    this.canvas = canvas;
    this.points = [];
    canvas.onclick = ({ offsetX, offsetY }) => {
      const point = nearest(this.points, ({ x, y }) => (x - offsetX) ** 2 + (y - offsetY) ** 2);
      if (point) pick(point.input);
    };
  }

  // Without a column, the inputs lie on one line. `tests` are the query's, of that column. `others`
  // are { milliseconds, value } of other rows. Each of `groups` lists inputs that were added up.
  draw(rows, column, picked, { tests, others, groups }) {
    const { pen, width, height } = startDrawing(this.canvas);
    const valueOf = (input) => (column === null ? 0 : Number(input.cells[column] ?? NaN));
    this.points = rows
      .map((input) => ({ input, milliseconds: input.milliseconds, value: valueOf(input) }))
      .filter(({ input, value }) => input.time !== null && Number.isFinite(value));
    pen.fillStyle = colour("muted");
    if (this.points.length < rows.length) {
      const left = counted(rows.length - this.points.length, "input");
      pen.fillText(`Not plotted: ${left} without a time or a finite value`, 0, 6);
    }
    if (this.points.length === 0) return;

    const lines = tests.filter(({ threshold }) => threshold !== null);
    const sums = lines.some((test) => test.of_sum) ? this.runningSums(groups) : [];
    const all = [...this.points, ...others, ...sums.flat()];
    const values = extentOf([...all.map((point) => point.value), ...lines.map((l) => +l.threshold)]);
    const times = extentOf(all.map((point) => point.milliseconds));
    const bottom = height - 32;
    const up = new Scale(values, bottom - 10, 22, Math.abs(values[0]) || 1);
    const left = column === null ? 24 : this.drawValueAxis(pen, up, width);
    const across = new Scale(times, left + 12, width - 32, MINUTE);
    drawTimeAxis(pen, across, 14, bottom);
    for (const point of all) {
      point.x = across.place(point.milliseconds);
      point.y = up.place(point.value);
    }
    pen.fillStyle = colour("other");
    for (const { x, y } of others) pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    this.drawSums(pen, sums);
    this.drawThresholds(pen, lines, up, left, width);
    this.drawPoints(pen, false);
    this.drawPoints(pen, true);
    const deciding = this.points.filter((point) => point.input.isDeciding);
    for (const { x, y } of deciding) drawRing(pen, x, y, "result");
    const current = this.points.find((point) => point.input === picked);
    if (current) drawRing(pen, current.x, current.y, "picked");
  }

  // For each group, how its sum grew with each of its inputs.
  runningSums(groups) {
    const pointOf = new Map(this.points.map((point) => [point.input, point]));
    const plotted = groups.filter((group) => group.every((input) => pointOf.has(input)));
    return plotted.slice(0, Plot.MOST_SUMS).map((group) => {
      let sum = 0;
      const grown = ({ milliseconds, value }) => ({ milliseconds, value: (sum += value) });
      return group.toSorted(byTime).map((input) => grown(pointOf.get(input)));
    });
  }

  drawSums(pen, sums) {
    pen.strokeStyle = colour("result");
    pen.lineWidth = 1.5;
    for (const points of sums) {
      pen.beginPath();
      for (const { x, y } of points) pen.lineTo(x, y);
      pen.stroke();
    }
  }

  // A label has a halo, so that it can be read among the points. One that would overlap is left out.
  drawThresholds(pen, tests, scale, left, width) {
    const labelled = [];
    pen.textAlign = "left";
    for (const { threshold, expression } of tests) {
      const y = Math.round(scale.place(threshold));
      pen.fillStyle = colour("danger");
      for (let x = left; x < width; x += 9) pen.fillRect(x, y - 0.75, 6, 1.5);
      if (labelled.some((other) => Math.abs(other - y) < 12)) continue;
      labelled.push(y);
      Object.assign(pen, { strokeStyle: colour("card"), lineWidth: 4, lineJoin: "round" });
      pen.strokeText(expression, left + 4, y - 12);
      pen.fillText(expression, left + 4, y - 12);
    }
  }

  // Returns how wide its labels are.
  drawValueAxis(pen, scale, width) {
    const { values } = scale.ticks(30, roundNumber);
    const labels = values.map((value) => String(Number(value.toPrecision(15))));
    const left = Math.max(20, ...labels.map((label) => pen.measureText(label).width)) + 6;
    pen.textAlign = "right";
    values.forEach((value, place) => {
      const y = Math.round(scale.place(value));
      pen.fillStyle = colour("muted");
      pen.fillText(labels[place], left - 6, y);
      pen.fillStyle = colour("line");
      pen.fillRect(left, y, width, 1);
    });
    return left;
  }

  // A crowd is drawn as dots, one to a pixel.
  drawPoints(pen, areLive) {
    const isCrowd = this.points.length > 1000;
    const taken = new Set();
    pen.fillStyle = pen.strokeStyle = colour(areLive ? "live" : "expired");
    pen.lineWidth = 1.5;
    for (const { input, x, y } of this.points) {
      const pixel = Math.round(x) * 4096 + Math.round(y);
      if (input.isLive !== areLive || taken.has(pixel)) continue;
      taken.add(pixel);
      if (isCrowd) {
        pen.fillRect(x - 1, y - 1, 2, 2);
      } else if (areLive) {
        pen.fill(new Path2D(`M${x},${y - 5} l5,5 -5,5 -5,-5z`));
      } else {
        pen.beginPath();
        pen.arc(x, y, 3.5, 0, 2 * Math.PI);
        pen.stroke();
      }
    }
  }
}
