import type Anthropic from '@anthropic-ai/sdk';
import type { FoundModel, Model, Wire } from 'ffai-agent/sdk';

/** 406 for claude-opus-4-6, 305 for claude-3-5-haiku, and 0 for what is not Claude. A date is no minor version. */
function versionOf(model: string): number {
  const [, major = 0, minor = 0] = /claude-(?:[a-z]+-)?(\d+)(?:[-.](\d\d?)(?!\d))?/.exec(model) ?? [];
  return Number(major) * 100 + Number(minor);
}

/** Older models think only within a fixed budget, and then refuse a tool loop that another model began. */
export const thinksAdaptively = ({ model, can }: Model): boolean => can.thinking && versionOf(model) >= 406;

/** The API wants a limit, and refuses one above the model's own. */
export function maxTokensOf({ model, maxOutput }: Model): number {
  const version = versionOf(model);
  return maxOutput ?? (version >= 405 ? 64_000 : version >= 307 ? 32_000 : version === 300 ? 4096 : 8192);
}

export function foundIn({ count }: Wire, info: Anthropic.ModelInfo): FoundModel {
  const told = info.capabilities;
  const can = {
    vision: told?.image_input,
    pdf: told?.pdf_input,
    thinking: told?.thinking?.types?.adaptive,
    structuredOutput: told?.structured_outputs,
  };
  return {
    model: info.id,
    window: count(info.max_input_tokens) || undefined,
    maxOutput: count(info.max_tokens) || undefined,
    can: Object.fromEntries(
      Object.entries(can).flatMap(([name, support]) => (support ? [[name, support.supported === true]] : [])),
    ),
  };
}
