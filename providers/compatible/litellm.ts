import type { Capability, FoundModel, JsonObject, Target, Wire } from 'ffai-agent/sdk';

const FLAGS: Readonly<Record<Capability, string>> = {
  tools: 'supports_function_calling',
  vision: 'supports_vision',
  pdf: 'supports_pdf_input',
  audio: 'supports_audio_input',
  thinking: 'supports_reasoning',
  caching: 'supports_prompt_caching',
  structuredOutput: 'supports_response_schema',
};

/** Adds what LiteLLM knows of each model. A key may be allowed the list and not this. */
export async function describeModels(
  wire: Wire,
  target: Target,
  found: FoundModel[],
  signal: AbortSignal,
): Promise<FoundModel[]> {
  const { data } = await wire.list<{ model_name: string; model_info?: JsonObject }>(target, signal).catch((error: unknown) => {
    if (['model_auth', 'model_not_found'].includes((error as { code: string }).code)) return { data: [] };
    throw error;
  });
  const known = new Map(data.map((item) => [item.model_name, item.model_info]));
  return found.map(({ model }) => {
    const info = known.get(model) ?? {};
    const told = Object.entries(FLAGS).filter(([, flag]) => typeof info[flag] === 'boolean');
    return {
      model,
      window: wire.count(info.max_input_tokens) || undefined,
      maxOutput: wire.count(info.max_output_tokens) || undefined,
      can: Object.fromEntries(told.map(([capability, flag]) => [capability, info[flag]])),
    };
  });
}
