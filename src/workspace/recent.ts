/** Reading git's config takes a process, and a program that uses the library lives through changes to it. */
const REUSE_MS = 1000;

/** What was made from git's config a moment ago, by folder. */
export class Recent<Value> {
  private readonly values = new Map<string, Value>();

  constructor(private readonly make: (folder: string) => Value) {}

  get(folder: string): Value {
    return this.values.get(folder) ?? this.renew(folder);
  }

  renew(folder: string): Value {
    const value = this.make(folder);
    this.values.set(folder, value);
    setTimeout(() => this.values.get(folder) === value && this.values.delete(folder), REUSE_MS).unref();
    return value;
  }
}
