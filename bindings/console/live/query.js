// A query as the API describes it, and the API's rows as the Rows of its streams.

class Query {
  constructor({ sql, since, streams }) {
    this.sql = sql;
    this.streams = streams.map(({ window, tested, ...stream }) => ({
      ...stream,
      window: 1000 * window,
      since: Date.parse(since),
      ownTests: tested,
    }));
    this.byName = new Map(this.streams.map((stream) => [stream.name, stream]));
    this.otherStreams = new Map();
  }

  ofKind(...kinds) {
    return this.streams.filter((stream) => kinds.includes(stream.kind));
  }

  readBy(stream) {
    return stream.reads?.flatMap((name) => this.byName.get(name) ?? []) ?? [];
  }

  // With the stream itself.
  upstreamOf(stream) {
    const all = new Set([stream]);
    for (const each of all) this.readBy(each).forEach((read) => all.add(read));
    return [...all];
  }

  // A row of an earlier query may have other columns than its namesake. Their types are guessed.
  streamOf(name, cells) {
    const names = Object.keys(cells);
    const known = this.byName.get(name);
    const isSame = known?.columns.length === names.length;
    if (isSame && known.columns.every((column) => Object.hasOwn(cells, column.name))) return known;
    const key = JSON.stringify([name, names]);
    const typeOf = (cell) => (typeof cell?.valueOf() === "number" ? "DECIMAL" : "TEXT");
    const columns = names.map((column) => ({ name: column, type: typeOf(cells[column]) }));
    if (!this.otherStreams.has(key)) this.otherStreams.set(key, { name, columns });
    return this.otherStreams.get(key);
  }

  // A stream's name has no '.' or ':'.
  row(kind, { id, view = id.match(/^[^.:]*/)[0], time, row }) {
    const stream = this.streamOf(view, row);
    const cells = stream.columns.map(({ name }) => (row[name] === null ? null : String(row[name])));
    return new Row(kind, stream, id.slice(view.length), cells, time);
  }

  // Without their ancestry.
  results(listed) {
    const rows = listed.map((json) => this.row("result", json));
    for (const row of rows) Object.assign(row, { parents: [], steps: [] });
    addSpans(rows);
    return rows;
  }

  explained(json) {
    const result = this.row("result", json);
    result.steps = json.steps.map((step) => this.row("step", step));
    const inputs = json.inputs.map((input) => this.row("input", input));
    const rows = new Map([...inputs, ...result.steps].map((row) => [row.id, row]));
    const parentsOf = ({ parents }) => parents.map((id) => rows.get(id));
    result.parents = parentsOf(json);
    result.steps.forEach((step, place) => (step.parents = parentsOf(json.steps[place])));
    addSpans([result]);

    // Of the query's tests, only those on the way to this result have to do with it.
    const tests = this.upstreamOf(result.stream).flatMap((stream) => stream.ownTests ?? []);
    for (const table of this.ofKind("table")) {
      table.tested = tests.filter((test) => test.table === table.name);
    }
    return result;
  }
}
