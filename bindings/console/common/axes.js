// What the timeline and the plot both draw with.

const DARK = matchMedia("(prefers-color-scheme: dark)");
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

// A canvas does not follow the window's size or the colour scheme by itself.
function onRestyle(draw) {
  addEventListener("resize", draw);
  DARK.addEventListener("change", draw);
}

// Clears a canvas, and sizes it for the screen.
function startDrawing(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return { pen, width, height };
}

class Scale {
  // A domain of one point is widened by `margin` on both sides.
  constructor([low, high], from, to, margin) {
    const extra = low === high ? margin : 0;
    Object.assign(this, { low: low - extra, high: high + extra, from, to });
  }

  // Halved, so that the difference of two huge numbers is finite.
  place(value) {
    const share = (value / 2 - this.low / 2) / (this.high / 2 - this.low / 2);
    return this.from + share * (this.to - this.from);
  }

  value(place) {
    return this.low + ((place - this.from) / (this.to - this.from)) * (this.high - this.low);
  }

  // Round values that lie at least `gap` pixels apart.
  ticks(gap, roundUp) {
    const step = roundUp(((this.high - this.low) * gap) / Math.abs(this.to - this.from));
    const first = Math.ceil(this.low / step);
    const count = Math.min(Math.floor(this.high / step) - first + 1, 100) || 0;
    return { step, values: Array.from({ length: count }, (_, place) => (first + place) * step) };
  }
}

function extentOf(values) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return [low, high];
}

function roundNumber(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

const [SECOND, MINUTE, HOUR, DAY] = [1e3, 60e3, 3600e3, 86400e3];

function roundDuration(least) {
  if (least <= SECOND) return Math.max(1, roundNumber(least));
  const steps = [SECOND, MINUTE].flatMap((unit) => [2, 5, 15, 30, 60].map((n) => n * unit));
  steps.push(3 * HOUR, 6 * HOUR, 12 * HOUR, DAY);
  return steps.find((step) => step >= least) ?? DAY * roundNumber(least / DAY);
}

// The date is given at the first tick and wherever it changes. It lies after its tick, among the
// times of that day: centred on midnight, it would seem to name the end of the day before.
function drawTimeAxis(pen, scale, top, bottom) {
  const { step, values } = scale.ticks(75, roundDuration);
  const [line, muted] = [colour("line"), colour("muted")];
  let [lastDate, taken] = [null, -Infinity];
  pen.textAlign = "center";
  for (const value of values) {
    const x = Math.round(scale.place(value));
    const [date, clock] = new Date(value).toISOString().split("T");
    pen.fillStyle = line;
    pen.fillRect(x, top, 1, bottom - top + (step < DAY ? 3 : 16));
    pen.fillStyle = muted;
    const digits = step < SECOND ? 12 : step < MINUTE ? 8 : 5;
    if (step < DAY) pen.fillText(clock.slice(0, digits), x, bottom + 11);
    if (date === lastDate) continue;
    const half = pen.measureText(date).width / 2;
    const wanted = step === DAY ? scale.place(value + DAY / 2) : x + half + 3;
    const middle = Math.min(wanted, pen.canvas.clientWidth - half);
    // The edge may push a date back over the day before, which is worse than no date.
    const misleads = step <= DAY && lastDate !== null && middle - half < x;
    if (!misleads && middle - half > taken) {
      pen.fillText(date, middle, bottom + (step < DAY ? 24 : 11));
      taken = middle + half + 4;
    }
    lastDate = date;
  }
}

function nearest(rows, distance) {
  let [best, least] = [null, Infinity];
  for (const row of rows) {
    const candidate = distance(row);
    if (candidate < least) [best, least] = [row, candidate];
  }
  return best;
}

function drawRing(pen, x, y, name) {
  pen.beginPath();
  pen.arc(x, y, 7, 0, 2 * Math.PI);
  pen.strokeStyle = colour(name);
  pen.lineWidth = 2;
  pen.stroke();
}

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
