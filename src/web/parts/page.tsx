import type { ComponentChildren, JSX } from 'preact';
import { useEffect } from 'preact/hooks';

interface Framed {
  title: string;
  /** What stands opposite the title. */
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

interface PageProps extends Framed {
  above?: ComponentChildren;
  lead?: ComponentChildren;
}

export function Page({ title, above, lead, tools, children }: PageProps): JSX.Element {
  useEffect(() => {
    document.title = `${title} · subagent-cli`;
  }, [title]);
  return (
    <>
      <header class="page-head">
        <div class="page-title">
          {above}
          <h1>{title}</h1>
          {lead && <div class="cluster muted">{lead}</div>}
        </div>
        {tools && <div class="cluster">{tools}</div>}
      </header>
      {children}
    </>
  );
}

export function Panel({ title, tools, children }: Framed): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <header class="panel-head">
        <h2>{title}</h2>
        {tools}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Omit<Framed, 'tools'>): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

/** A keyboard can scroll only what it can reach. */
export function Scroller(props: JSX.IntrinsicElements['section'] & { 'aria-label': string }): JSX.Element {
  // biome-ignore lint/a11y/noNoninteractiveTabindex: as above
  return <section tabIndex={0} {...props} class={`scroller ${props.class ?? ''}`} />;
}
