/** Records a forge's webhook events and delivers them in order. */
export class EventLog<Event> {
  readonly all: Event[] = [];
  readonly listeners = new Set<(event: Event) => void>();
  #undelivered: Event[] = [];
  #isHeld = false;

  emit(...events: Event[]): void {
    this.hold(() => {
      this.all.push(...events);
      this.#undelivered.push(...events);
    });
  }

  /** Delays delivery until `change` is over, so that no listener sees half a request. */
  hold<T>(change: () => T): T {
    if (this.#isHeld) return change();
    this.#isHeld = true;
    try {
      const result = change();
      for (let event = this.#undelivered.shift(); event; event = this.#undelivered.shift()) {
        for (const listener of [...this.listeners]) listener(event);
      }
      return result;
    } finally {
      this.#isHeld = false;
    }
  }
}
