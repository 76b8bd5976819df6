// One piece of work at a time, with a box that shows its progress and its failure.

class Task {
  static wasCutOff = false; // some work failed because the console did not answer

  constructor(box) {
    this.box = box;
    this.controller = null;
  }

  get isRunning() {
    return this.controller !== null;
  }

  get hasFailed() {
    return this.box.querySelector("[role=alert]") !== null;
  }

  stop() {
    this.controller?.abort();
    this.controller = null;
    this.box.ariaBusy = false;
    this.box.replaceChildren();
  }

  // Stops the work before. `work` gets the options for `ask`. Gives whether it came to its end.
  async run(work) {
    this.stop();
    const controller = (this.controller = new AbortController());
    const { signal } = controller;
    this.box.ariaBusy = true;
    try {
      await work({ signal, onProgress: (share) => signal.aborted || this.showProgress(share) });
      signal.throwIfAborted();
      this.stop();
      return true;
    } catch (error) {
      if (!signal.aborted) this.showFailure(error);
      return false;
    }
  }

  // Work that cannot tell how far it is reports 0.
  showProgress(share) {
    if (!this.box.querySelector("progress")) {
      const cancel = element("button", { type: "button" }, "Cancel");
      cancel.onclick = () => {
        this.stop();
        this.box.append(element("span", { class: "muted", role: "status" }, "Cancelled."));
        this.box.focus();
      };
      this.box.replaceChildren(element("progress", { "aria-label": "Progress" }), cancel);
    }
    if (share > 0) this.box.firstChild.value = share;
  }

  // An error in SQL has several lines, and points with a caret.
  showFailure({ message, isOffline }) {
    Task.wasCutOff ||= isOffline;
    this.stop();
    const style = message.includes("\n") ? "" : "sentence";
    this.box.append(element("pre", { role: "alert", class: style }, message));
  }
}

// Does some work again when asked to, but rests in between for longer than it took, so that a page
// that follows a large journal does not keep the machine busy.
class Refresher {
  static REST = 4; // times the work

  constructor(task, work) {
    Object.assign(this, { task, work, isStale: false, restsUntil: 0 });
  }

  async now() {
    const start = performance.now();
    this.isStale = false;
    const isDone = await this.task.run(this.work);
    this.restsUntil = performance.now() + Refresher.REST * (performance.now() - start);
    return isDone;
  }

  // Called at every poll of the run.
  follow(hasChanged) {
    this.isStale ||= hasChanged;
    if (this.isStale && !this.task.isRunning && performance.now() >= this.restsUntil) this.now();
  }
}
