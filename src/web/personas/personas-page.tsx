import type { JSX } from 'preact';
import type { PersonaFile } from '../../server/shapes.js';
import { useResource } from '../api/use-resource.js';
import { Loaded } from '../parts/notice.js';
import { Empty, Page } from '../parts/page.js';
import type { Route } from '../state/route.js';
import { PersonaEditor } from './persona-editor.js';

/** No persona can have this name. */
const NEW = '+';

export function PersonasPage({ id }: Route): JSX.Element {
  const personas = useResource<PersonaFile[]>('personas');
  const tools = (
    <a class="button" href={`#/personas/${NEW}`}>
      New persona
    </a>
  );
  return (
    <Page title="Personas" lead="Instructions and defaults that any agent can take on." tools={tools}>
      <Loaded from={personas}>
        {(all) => {
          const shown = id ? all.find(({ name }) => name === id) : all[0];
          return (
            <div class="personas">
              <nav class="panel persona-list" aria-label="Personas">
                {all.map(({ name, scope, description }) => (
                  <a key={name} href={`#/personas/${name}`} aria-current={name === shown?.name ? 'page' : undefined}>
                    <b class="clipped">{name}</b> <small>{scope}</small>
                    <small class="card-detail">{description}</small>
                  </a>
                ))}
              </nav>
              {shown || id === NEW ? (
                <PersonaEditor
                  key={shown?.name}
                  persona={shown}
                  taken={all.map(({ name }) => name)}
                  onChanged={personas.reload}
                />
              ) : (
                <Empty title="There is no such persona" />
              )}
            </div>
          );
        }}
      </Loaded>
    </Page>
  );
}
