// One column of some inputs, over time.

class Plot {
  constructor(canvas, pick) {
    this.canvas = canvas;
    this.points = [];
    canvas.onclick = ({ offsetX, offsetY }) => {
      const point = nearest(this.points, ({ x, y }) => (x - offsetX) ** 2 + (y - offsetY) ** 2);
      if (point) pick(point.input);
    };
  }

  // Without a column, the inputs lie on one line.
  draw(rows, column, picked) {
    const { pen, width, height } = startDrawing(this.canvas);
    const valueOf = (input) => (column === null ? 0 : Number(input.cells[column] ?? NaN));
    this.points = rows
      .map((input) => ({ input, value: valueOf(input) }))
      .filter(({ input, value }) => input.time !== null && Number.isFinite(value));
    pen.fillStyle = colour("muted");
    if (this.points.length < rows.length) {
      const left = counted(rows.length - this.points.length, "input");
      pen.fillText(`Not plotted: ${left} without a time or a finite value`, 0, 6);
    }
    if (this.points.length === 0) return;

    const values = extentOf(this.points.map((point) => point.value));
    const times = extentOf(this.points.map((point) => point.input.milliseconds));
    const bottom = height - 32;
    const up = new Scale(values, bottom - 10, 22, Math.abs(values[0]) || 1);
    const left = column === null ? 24 : this.drawValueAxis(pen, up, width);
    const across = new Scale(times, left + 12, width - 32, MINUTE);
    drawTimeAxis(pen, across, 14, bottom);
    for (const point of this.points) {
      point.x = across.place(point.input.milliseconds);
      point.y = up.place(point.value);
    }
    this.drawPoints(pen, false);
    this.drawPoints(pen, true);
    const current = this.points.find((point) => point.input === picked);
    if (current) drawRing(pen, current.x, current.y, "picked");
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
