// What a model can do, going by its name. An endpoint's own list comes before this, and an admin's word before both.
import type { Capability, Model } from 'ffai-agent/sdk';

const FAMILIES: Readonly<Record<Capability, RegExp>> = {
  tools: /^(?!.*(embed|deepseek-r1|o1-(mini|preview)|gemma-?[23]|llava))/,
  vision:
    /^(?!.*(audio|o[13]-mini|embed)).*(gpt-(4o|4\.|4-turbo|[5-9])|\bo[1-9]\b|claude|gemini|gemma-?[3-9]|[\d-]vl\b|qvq|omni|vision|llava|pixtral|llama-?4|grok-[4-9])/,
  pdf: /^(?!.*(audio|o[13]-mini|embed)).*(gpt-(4o|4\.|[5-9])|\bo[1-9]\b|claude|gemini)/,
  audio: /^(?!.*embed).*(audio|gemini|omni|voxtral)/,
  thinking:
    /gpt-([5-9]|oss)|\bo[1-9]\b|claude-(3-7|[a-z]+-[4-9])|gemini-(2\.5|[3-9])|reason|think|deepseek-(r|v[4-9])|qwq|qwen-?[3-9]|magistral/,
  caching: /gpt-(4o|4\.|[5-9])|\bo[1-9]\b|claude|gemini|deepseek|qwen|grok|kimi|glm/,
  structuredOutput: /gpt-(4o|4\.|[5-9])|\bo[1-9]\b|claude-[a-z]+-(4-[5-9]|[5-9])|gemini|grok|stral/,
};

export const familyCan = (model: string): Model['can'] =>
  Object.fromEntries(
    Object.entries(FAMILIES).map(([capability, names]) => [capability, names.test(model.toLowerCase())]),
  ) as Model['can'];

export const isEmbedding = (model: string): boolean => /embed|\b(bge|e5|gte)\b/i.test(model);

/** Endpoints list these beside the models that hold a conversation. */
export const isOtherKind = (model: string): boolean =>
  /tts|whisper|transcribe|realtime|dall-e|image|sora|veo|moderation|rerank|davinci|babbage/i.test(model);
