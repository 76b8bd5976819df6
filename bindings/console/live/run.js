// Follows the run: asks how it stands every second, and shows that in the header.

class RunFollower {
  // `onPoll` gets what has changed since the last time: { query, results, expiries }.
  constructor(onPoll) {
    Object.assign(this, { onPoll, run: null, query: null });
    byId("runs").onchange = () => {
      location.assign(`?run=${byId("runs").value}#/${readAddress().page}`);
    };
  }

  async follow() {
    for (;;) {
      if (!document.hidden || !this.run) await this.poll();
      await pause(this.run?.state === "ended" ? 5000 : 1000);
    }
  }

  async poll() {
    try {
      const run = await ask("run");
      // Ids are unique only within a run, so an address that is passed on must name it.
      if (runInAddress() !== run.run) history.replaceState(null, "", `?run=${run.run}${location.hash}`);
      const before = this.run;
      const changes = {
        query: !before || this.shapeOf(run) !== this.shapeOf(before),
        results: run.results !== before?.results || run.last !== before.last,
        expiries: run.state !== "ended" || before?.state !== "ended",
      };
      const onProgress = () => this.waitFor("the console is busy");
      if (changes.query) this.query = new Query(await ask("query", {}, { onProgress }));
      this.run = run;
      byId("offline").hidden = true;
      this.showHeader();
      this.onPoll(changes);
    } catch (error) {
      const isGone = error.status === 404 && runInAddress();
      this.waitFor(error.message, isGone ? element("a", { href: "./" }, "Go to the latest run") : "");
    }
  }

  waitFor(cause, advice = "") {
    const notice = byId("offline");
    const text = `Waiting, as ${cause}. `;
    if (notice.firstChild?.data !== text) notice.replaceChildren(text, advice);
    notice.hidden = false;
  }

  // Without SQL, the query's graph is known only as far as streams have had rows.
  shapeOf({ queries, results, streams }) {
    const hasRows = (stream) => queries === 0 && stream.rows_out > 0;
    const shapes = streams.map((stream) => [stream.name, hasRows(stream)]);
    return JSON.stringify([queries, queries === 0 && results > 0, shapes]);
  }

  showHeader() {
    const { run, state, results, live_inputs: live, runs, losses, partial } = this.run;
    const counts = [counted(results, "result") + (partial ? " that retention has kept" : "")];
    if (live !== null && state !== "ended") counts.push(counted(live, "live input"));
    byId("summary").textContent = counts.join(" · ");
    Object.assign(byId("state"), { textContent: RUN_STATES[state], hidden: false });
    byId("state").className = `badge ${state}`;
    this.latestAtStart ??= runs.at(-1).run;
    byId("later").hidden = [run, this.latestAtStart].includes(runs.at(-1).run);
    byId("losses").replaceChildren(...losses.map((loss) => element("p", { class: "warning" }, loss)));

    const menu = byId("runs");
    if (menu.length === runs.length) return;
    const label = (each) => `run ${each.run.slice(0, 8)} ${briefTime(each.first).slice(0, 10)}`;
    menu.replaceChildren(...runs.map((each) => new Option(label(each), each.run)).reverse());
    Object.assign(menu, { value: run, hidden: false });
  }
}
