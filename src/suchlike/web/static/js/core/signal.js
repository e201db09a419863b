/** A value that tells its watchers when it is set. */
export class Signal {
  #watchers = [];

  constructor(value) {
    this.value = value;
  }

  set(value) {
    this.value = value;
    for (const watcher of this.#watchers) watcher();
  }

  update(changes) {
    this.set({ ...this.value, ...changes });
  }

  watch(watcher) {
    this.#watchers.push(watcher);
  }
}

/** Call `watcher` now, and whenever one of the signals is set. */
export function follow(signals, watcher) {
  for (const signal of signals) signal.watch(watcher);
  watcher();
}

/** A test that is true when its arguments differ from those of the call before. */
export function changes() {
  let last;
  return (...values) => last !== (last = JSON.stringify(values));
}
