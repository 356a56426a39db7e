// JSON Schemas for editors, from the very shapes that check plans and config.
import { createRequire } from 'node:module';
import { compileFunction } from 'node:vm';
import { build } from 'esbuild';
import { root } from './project.mjs';

const contents = `export { toJSONSchema } from 'zod/mini';
export { configSchema } from './src/config/schema.js';
export { planSchema, taskSchema } from './src/plans/shape.js';`;

export async function schemaFiles() {
  const settings = { bundle: true, write: false, platform: 'node', format: 'cjs' };
  const [{ text }] = (await build({ stdin: { contents, resolveDir: root }, ...settings })).outputFiles;
  const module = {};
  compileFunction(text, ['module', 'require'])(module, createRequire(import.meta.url));
  const { toJSONSchema, configSchema, planSchema, taskSchema } = module.exports;
  const convert = (shape) => toJSONSchema(shape, { target: 'draft-7', io: 'input', unrepresentable: 'any' });

  const { $schema, ...whole } = convert(planSchema);
  const { $schema: _, ...task } = convert(taskSchema);
  const tasks = { $ref: '#/definitions/tasks' };
  const plan = {
    $schema,
    title: 'A plan for subagent-cli',
    anyOf: [{ ...whole, properties: { ...whole.properties, tasks } }, tasks],
    definitions: { tasks: { type: 'array', minItems: 1, items: { anyOf: [task, task.properties.prompt] } } },
  };
  const config = { $schema, title: 'Config for subagent-cli', ...convert(configSchema), type: ['object', 'null'] };
  const asFile = (schema) => `${JSON.stringify(schema, undefined, 2)}\n`;
  return { 'schemas/plan.schema.json': asFile(plan), 'schemas/config.schema.json': asFile(config) };
}
