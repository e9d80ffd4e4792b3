import { Redactor } from './redact.ts';

/** The redactor of each organisation: the server's own secrets, and those in its vault. */
export class Redactors {
  readonly #serverSecrets: () => string[];
  readonly #byOrg = new Map<string, { secrets: ReadonlyMap<string, string>; redactor: Redactor }>();
  #server: Redactor | undefined;

  constructor(serverSecrets: () => string[]) {
    this.#serverSecrets = serverSecrets;
  }

  get #plain(): Redactor {
    return (this.#server ??= new Redactor(this.#serverSecrets()));
  }

  /** Call this when the server's secrets may have changed. */
  reset(): void {
    this.#server = undefined;
    for (const [org, { secrets }] of this.#byOrg) if (this.#byOrg.delete(org)) this.of(org, secrets);
  }

  of(org: string, secrets: ReadonlyMap<string, string>): Redactor {
    if (secrets.size === 0) return this.#plain;
    if (this.#byOrg.get(org)?.secrets !== secrets) {
      this.#byOrg.set(org, { secrets, redactor: new Redactor([...this.#serverSecrets(), ...secrets.values()]) });
    }
    return this.latest(org);
  }

  /** For where the vault cannot be asked. A value that was never read from it on this replica cannot leak from here. */
  latest(org: string): Redactor {
    return this.#byOrg.get(org)?.redactor ?? this.#plain;
  }

  /** A log line belongs to no one organisation. */
  line(text: string): string {
    let value = this.#plain.json(JSON.parse(text)).value;
    for (const { redactor } of this.#byOrg.values()) value = redactor.json(value).value;
    return `${JSON.stringify(value)}\n`;
  }
}
