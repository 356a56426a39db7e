import type { AgentEvent, ToolEvent } from '../../model/event.js';
import type { Failure } from '../../model/failure.js';
import type { Request } from '../../model/request.js';
import { sumUsage, type Usage } from '../../model/usage.js';
import type { Read, StreamReader } from '../adapter.js';
import { type Json, numberOf, objectOf, parseObject, sessionIdOf, textOf } from '../json.js';
import { OpenCalls } from '../open-calls.js';
import { Answer } from './answer.js';
import { denialEvents, toolEvent } from './calls.js';
import { callFailureOf, sessionFailureOf, startFailureOf, withRetryAfter } from './errors.js';

const MAX_STDERR_CHARS = 4000;
const INTERRUPTED: Failure = { cause: 'no_result', detail: 'The CLI was interrupted before it had answered' };

export const read: Read = (request, now) => new CopilotReader(request, now);

class CopilotReader implements StreamReader {
  private readonly openCalls = new OpenCalls();
  private readonly answer = new Answer();
  private hasStarted = false;
  private lastCall?: Failure;
  private failure?: Failure;
  private stderrText = '';

  constructor(
    private readonly request: Request,
    private readonly now: () => number,
  ) {}

  stdout(line: string): AgentEvent[] {
    const event = parseObject(line);
    const data = objectOf(event.data);
    if (event.type === 'tool.execution_complete') return this.toolResult(data);
    // Of a sub-agent only the calls count: its words and errors go to the main agent.
    const isOwn = !event.agentId && !data.parentToolCallId;
    if (event.type === 'tool.execution_start') return this.toolUse(toolEvent(data), isOwn);
    if (!isOwn) return [];
    switch (event.type) {
      case 'model.call_start':
        this.answer.dropStreamed();
        return this.callStart(data);
      case 'model.call_finished':
        if (data.outcome !== 'success') this.answer.dropStreamed();
        return [];
      case 'assistant.turn_start':
        return [{ type: 'turn' }];
      case 'assistant.turn_end':
        this.answer.endTurn();
        return [];
      case 'assistant.message_delta':
        this.answer.stream(textOf(data.deltaContent) ?? '');
        return [{ type: 'delta', text: textOf(data.deltaContent) ?? '' }];
      case 'assistant.reasoning_delta':
      case 'assistant.tool_call_delta':
        return [{ type: 'delta', text: '' }];
      case 'assistant.message':
        return this.message(this.answer.take(data));
      case 'session.task_complete':
        this.answer.text ??= textOf(data.summary);
        return this.message(this.answer.text);
      case 'model.call_failure':
        return (data.source ?? 'top_level') === 'top_level' ? this.callFailure(data) : [];
      case 'session.error':
        return this.fail(sessionFailureOf(data, this.lastCall, this.now()));
      case 'auto_mode_switch.requested':
        return this.limitDetails(data);
      case 'abort':
        this.failure ??= this.lastCall ?? INTERRUPTED;
        return [];
      case 'result':
        return this.result(event);
      default:
        return [];
    }
  }

  stderr(line: string): AgentEvent[] {
    if (this.stderrText.length < MAX_STDERR_CHARS) this.stderrText += `${line}\n`;
    return [{ type: 'stderr', text: line }];
  }

  end({ report }: { report?: string }): AgentEvent[] {
    const failure = this.hasStarted ? undefined : startFailureOf(this.stderrText, this.now());
    return failure ? [{ type: 'error', failure }] : [{ type: 'usage', totals: totalsOf(report) }];
  }

  private callStart({ model }: Json): AgentEvent[] {
    if (this.hasStarted) return [];
    this.hasStarted = true;
    return [{ type: 'started', model: textOf(model) }];
  }

  private message(text: string | undefined): AgentEvent[] {
    this.failure = undefined;
    this.lastCall = undefined;
    return text ? [{ type: 'text', text }] : [];
  }

  private toolUse(call: ToolEvent, isOwn: boolean): AgentEvent[] {
    this.openCalls.add(call);
    // What was said before a call is commentary, unless the call only ends the task.
    if (isOwn && call.name !== 'task_complete') this.answer.text = undefined;
    return [call];
  }

  private toolResult(data: Json): AgentEvent[] {
    const [id, error] = [textOf(data.toolCallId) ?? '', objectOf(data.error)];
    const call = this.openCalls.close(id);
    const ok = data.success === true;
    const output = textOf(objectOf(data.result).content) ?? textOf(error.message) ?? '';
    return [...(call && !ok ? denialEvents(call, error, this.request) : []), { type: 'tool_result', id, ok, output }];
  }

  private callFailure(data: Json): AgentEvent[] {
    const failure = callFailureOf(data, this.now());
    this.lastCall = failure;
    // At a usage limit it gives up by itself, or changes the model, and only then says when the limit ends.
    return [
      { type: 'retry', failure: failure.cause === 'usage_limit' ? { ...failure, cause: 'rate_limit' } : failure },
    ];
  }

  private limitDetails({ retryAfterSeconds }: Json): AgentEvent[] {
    return this.failure ? this.fail(withRetryAfter(this.failure, numberOf(retryAfterSeconds), this.now())) : [];
  }

  private fail(failure: Failure): AgentEvent[] {
    this.failure = failure;
    return [{ type: 'final', failure }];
  }

  /** `exitCode` is 0 after an interruption too. */
  private result({ sessionId, exitCode }: Json): AgentEvent[] {
    this.hasStarted = true;
    const unexplained: Failure = { cause: 'exit', detail: `The CLI ended with status ${numberOf(exitCode)}` };
    const failure = this.failure ?? (numberOf(exitCode) ? (this.lastCall ?? unexplained) : undefined);
    return [
      { type: 'started', session_id: sessionIdOf(sessionId) },
      failure ? { type: 'final', failure } : { type: 'final', answer: this.answer.text },
    ];
  }
}

/** The report's figures run over the whole session. */
function totalsOf(report = ''): Usage | undefined {
  const usages = Object.values(objectOf(parseObject(report).modelMetrics)).map((model) =>
    objectOf(objectOf(model).usage),
  );
  return sumUsage(
    usages.map(({ inputTokens, cacheReadTokens, outputTokens }) => ({
      input_tokens: numberOf(inputTokens),
      cached_input_tokens: numberOf(cacheReadTokens),
      output_tokens: numberOf(outputTokens),
    })),
  );
}
