import type { ServerResponse } from 'node:http';
import type { News } from './catalog.js';
import type { StreamEvents } from './shapes.js';

/** A client that is this far behind is dropped. It connects again, and reads all anew. */
const MAX_BUFFERED_BYTES = 1_000_000;
/** Past this many changes at once, reading the list again is cheaper for both sides. */
const MAX_EVENTS = 100;

/** Server-sent events to all clients. It writes to the sockets itself, as only they tell who has stalled. */
export class Stream {
  private readonly clients = new Set<ServerResponse>();

  get hasClients(): boolean {
    return this.clients.size > 0;
  }

  add(response: ServerResponse): void {
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' }).write(': open\n\n');
    this.clients.add(response.on('close', () => this.clients.delete(response)));
  }

  readonly tell = ({ changed, removed }: News): void => {
    if (!this.hasClients) return;
    const events =
      changed.length + removed.length > MAX_EVENTS
        ? [frame('reset', {})]
        : [...changed.map(({ row }) => frame('task', row)), ...removed.map((key) => frame('removed', { key }))];
    this.write(events.join(''));
  };

  boardChanged(): void {
    this.write(frame('board', {}));
  }

  /** So that a proxy does not take the silence for the end. */
  ping(): void {
    this.write(': ping\n\n');
  }

  private write(text: string): void {
    // All clients share the one buffer.
    const bytes = Buffer.from(text);
    for (const client of this.clients) {
      if (client.writableLength > MAX_BUFFERED_BYTES) client.destroy();
      else client.write(bytes);
    }
  }
}

function frame<Name extends keyof StreamEvents>(name: Name, data: StreamEvents[Name]): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}
