// The SDK's `client()` would add 150 kB of schemas to the bundle, so only its framing, errors and types are used.
import { Readable, Writable } from 'node:stream';
import { type AnyMessage, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';
import { type Json, numberOf, objectOf, textOf } from '../adapters/json.js';

export interface Handlers {
  notification(method: string, params: Json): void;
  /** Gives nothing for a method that it does not have. */
  request(method: string, params: Json): object | undefined;
}

/** The agent's output ended before it had answered. */
export class Disconnected extends Error {}

/** JSON-RPC with an agent. Messages are handled in the order in which they came, so no update trails its turn. */
export class Connection {
  private readonly writer: WritableStreamDefaultWriter<AnyMessage>;
  private readonly waiting = new Map<unknown, (response: Json) => void>();
  private readonly closed: Promise<never>;
  private lastId = 0;

  constructor(
    toAgent: Writable,
    fromAgent: Readable,
    private readonly handlers: Handlers,
  ) {
    const stream = ndJsonStream(Writable.toWeb(toAgent), Readable.toWeb(fromAgent) as ReadableStream<Uint8Array>);
    this.writer = stream.writable.getWriter();
    this.closed = this.listen(stream.readable.getReader());
    this.closed.catch(() => {});
  }

  /** Rejects with a `RequestError` if that is the agent's answer. */
  async request<Params extends object>(method: string, params: Params): Promise<Json> {
    const id = ++this.lastId;
    const response = new Promise<Json>((resolve) => this.waiting.set(id, resolve));
    this.send({ jsonrpc: '2.0', id, method, params });
    const { result, error } = await Promise.race([response, this.closed]);
    if (!error) return objectOf(result);
    const { code, message, data } = objectOf(error);
    throw new RequestError(numberOf(code) ?? 0, textOf(message) ?? textOf(error) ?? '', data);
  }

  private send(message: AnyMessage): void {
    // An agent that has gone shows as the end of its output.
    this.writer.write(message).catch(() => {});
  }

  private async listen(reader: ReadableStreamDefaultReader<AnyMessage>): Promise<never> {
    for (let next = await reader.read(); !next.done; next = await reader.read()) this.dispatch(objectOf(next.value));
    throw new Disconnected();
  }

  private dispatch(message: Json): void {
    const [method, params] = [textOf(message.method), objectOf(message.params)];
    const id = message.id as string | number | undefined;
    if (method === undefined) {
      this.waiting.get(id)?.(message);
    } else if (id === undefined) {
      this.handlers.notification(method, params);
    } else {
      const result = this.handlers.request(method, params);
      const answer = result ? { result } : { error: RequestError.methodNotFound(method).toErrorResponse() };
      this.send({ jsonrpc: '2.0', id, ...answer });
    }
  }
}
