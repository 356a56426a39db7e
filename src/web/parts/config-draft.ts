// Between a mapping of the config and the fields that edit it.
type Mapping = Record<string, unknown>;

export const mappingOf = (value: unknown): Mapping => (value && typeof value === 'object' ? (value as Mapping) : {});

/** The mapping's values for the keys of `blank`, as its fields hold them. */
export function fieldsOf<Fields extends Record<string, string | boolean>>(blank: Fields, mapping: Mapping): Fields {
  const pairs = Object.entries(blank).map(([key, usual]) => [
    key,
    typeof usual === 'boolean' ? mapping[key] === true : [mapping[key] ?? ''].flat().join(','),
  ]);
  return Object.fromEntries(pairs);
}

/** Only fields that were changed are written, so the other keys keep their form, and their comments. */
export function withFields(mapping: Mapping, fields: Record<string, string | boolean>): Mapping {
  const before = fieldsOf(fields, mapping);
  const changed = Object.entries(fields).filter(([key, value]) => value !== before[key]);
  return { ...mapping, ...Object.fromEntries(changed.map(([key, value]) => [key, value || undefined])) };
}
