/** Records a forge's webhook events and delivers them in order. */
export class EventLog<Event> {
  readonly all: Event[] = [];
  /** Called once the request that caused an event is over. */
  readonly listeners = new Set<(event: Event) => void>();
  /** Called as soon as one write is accepted, even in the middle of a batch. They must change nothing. */
  readonly witnesses = new Set<(event: Event) => void>();
  #undelivered: Event[] = [];
  #unwitnessed: Event[] = [];
  #isHeld = false;
  #isWriting = false;

  emit(...events: Event[]): void {
    this.atomically(() => {
      this.all.push(...events);
      this.#unwitnessed.push(...events);
      this.#undelivered.push(...events);
    });
  }

  /** Makes `write` one indivisible change, however many events it fires. */
  atomically(write: () => void): void {
    if (this.#isWriting) return write();
    this.hold(() => {
      this.#isWriting = true;
      try {
        write();
      } finally {
        this.#isWriting = false;
      }
      for (const event of this.#unwitnessed.splice(0)) {
        for (const witness of this.witnesses) witness(event);
      }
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
