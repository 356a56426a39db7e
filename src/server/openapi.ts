import * as z from 'zod/mini';
import { VERSION } from '../model/version.js';
import type { Route } from './route.js';
import { REFUSAL } from './schemas.js';

function json(shape: z.ZodMiniType): object {
  const { $schema: _, ...schema } = z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' });
  return { 'application/json': { schema } };
}

export function openApiOf(routes: Route[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, summary, query = {}, body, reply } of routes) {
    const parameters = [
      ...(path.includes(':id') ? [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }] : []),
      ...Object.entries(query).map(([name, { description, json: schema }]) => ({
        name,
        in: 'query',
        description,
        schema,
      })),
    ];
    const responses = {
      200: { description: 'Done', content: typeof reply === 'string' ? { [reply]: {} } : json(reply) },
      default: { description: 'Refused', content: json(REFUSAL) },
    };
    const name = path.replace(':id', '{id}');
    paths[name] = {
      ...paths[name],
      [method]: { summary, parameters, requestBody: body && { content: json(body) }, responses },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'subagent-cli', version: VERSION },
    security: [{ token: [] }],
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
    paths,
  };
}
