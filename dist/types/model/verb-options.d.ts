import { type OptionValues } from './option.js';
/** For the verbs that take ids. */
export declare const ID_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export declare function idsOf(words: string[], options: {
    task_id?: string[];
}): string[];
export declare const STATUS_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    all: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    max_chars: {
        parse(given: unknown): number | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type StatusOptions = OptionValues<typeof STATUS_OPTIONS>;
export declare const RESULT_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    diff: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    max_chars: import("./option.js").OptionSpec<number>;
};
export type ResultOptions = OptionValues<typeof RESULT_OPTIONS>;
export declare const WAIT_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    any: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    after: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    timeout: {
        parse: (given: unknown) => number | undefined;
        value: 'duration';
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    max_chars: import("./option.js").OptionSpec<number>;
};
export type WaitOptions = OptionValues<typeof WAIT_OPTIONS>;
export declare const LOGS_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    follow: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        aliases: string[];
        description: string;
    };
    raw: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    stderr: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type LogsOptions = OptionValues<typeof LOGS_OPTIONS>;
export declare const CANCEL_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    all: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    max_chars: import("./option.js").OptionSpec<number>;
};
export type CancelOptions = OptionValues<typeof CANCEL_OPTIONS>;
export declare const CLEANUP_OPTIONS: {
    task_id: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    older_than: {
        parse: (given: unknown) => number | undefined;
        value: 'duration';
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    force: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type CleanupOptions = OptionValues<typeof CLEANUP_OPTIONS>;
export declare const AGENTS_OPTIONS: {
    check: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    models: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    personas: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    queue: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    no_api_key: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type AgentsOptions = OptionValues<typeof AGENTS_OPTIONS>;
export declare const USAGE_OPTIONS: {
    since: {
        parse: (given: unknown) => number | undefined;
        value: 'duration';
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    by: {
        parse: (given: unknown) => "agent" | "day" | "model" | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    all_projects: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type UsageOptions = OptionValues<typeof USAGE_OPTIONS>;
export declare const SERVE_OPTIONS: {
    port: {
        parse: (given: unknown) => number | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    host: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    allow_host: {
        parse: (given: unknown) => string[] | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    once: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    service: {
        parse: (given: unknown) => boolean | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type ServeOptions = OptionValues<typeof SERVE_OPTIONS>;
export declare const WORKER_OPTIONS: {
    queue: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    agent: {
        parse: (given: unknown) => string | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    access: {
        parse: (given: unknown) => "edit" | "full" | "read" | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    max_parallel: {
        parse: (given: unknown) => number | undefined;
        value?: string;
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
    lost_after: {
        parse: (given: unknown) => number | undefined;
        value: 'duration';
        expects?: string;
        aliases?: string[];
        repeatable?: boolean;
        isList?: boolean;
        json: object;
        takesFlags?: boolean;
        description: string;
    };
};
export type WorkerOptions = OptionValues<typeof WORKER_OPTIONS>;
