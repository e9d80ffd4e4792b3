// A server's result, as a model should read it.
import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { canonical, messageOf, type Files, type ToolCall } from 'ffai-agent/sdk';
import { LIMITS } from './limits.ts';

const textOf = (block: ContentBlock): string[] => (block.type === 'text' ? [block.text] : []);

export const errorTextOf = ({ content = [], structuredContent }: CallToolResult): string =>
  content.flatMap(textOf).join('\n') || JSON.stringify(structuredContent) || 'The tool failed, and gave no reason.';

function says(text: string, data: unknown): boolean {
  if (Object.values(data ?? {}).includes(text)) return true;
  try {
    return canonical(JSON.parse(text)) === canonical(data);
  } catch {
    return false;
  }
}

const endingOf = (type = ''): string => /^\w+\/(?:x-)?(\w{1,8})\b/.exec(type.replace('audio/mpeg', 'audio/mp3'))?.[1] ?? 'bin';

export async function compact(
  store: Files,
  call: ToolCall,
  { content = [], structuredContent: data }: CallToolResult,
): Promise<unknown> {
  const [files, resources]: [object[], object[]] = [[], []];
  async function give(name: string, base64: string): Promise<void> {
    // The tool has run, so a file that cannot be kept must not pass for its failure.
    const giving = files.length < LIMITS.files ? store.give(call, name, Buffer.from(base64, 'base64')) : undefined;
    const given = await giving?.catch((error: unknown) => ({ name, notKept: messageOf(error) }));
    files.push(given ?? { name, notKept: `A result can have ${LIMITS.files} files.` });
  }
  for (const block of content) {
    if (block.type === 'image' || block.type === 'audio')
      await give(`${block.type}-${files.length + 1}.${endingOf(block.mimeType)}`, block.data);
    else if (block.type === 'resource_link') resources.push({ uri: block.uri, name: block.name, description: block.description });
    else if (block.type === 'resource' && 'text' in block.resource)
      resources.push({ uri: block.resource.uri, text: block.resource.text });
    else if (block.type === 'resource' && 'blob' in block.resource) {
      const { uri, mimeType, blob } = block.resource;
      await give(/[\w.-]{1,80}\.\w{1,8}$/.exec(uri.slice(-100))?.[0] ?? `file-${files.length + 1}.${endingOf(mimeType)}`, blob);
    }
  }
  // Some servers repeat their blocks, base64 and all, as structured content.
  const blobs = content.flatMap((block) =>
    'data' in block ? block.data : block.type === 'resource' && 'blob' in block.resource ? block.resource.blob : [],
  );
  const json = JSON.stringify(data);
  const kept = json === undefined || blobs.some((blob) => blob && json.includes(blob)) ? undefined : data;
  const text = content
    .flatMap(textOf)
    .filter((each) => kept === undefined || !says(each, kept))
    .join('\n');
  if (files.length + resources.length === 0 && (kept === undefined || !text)) return kept ?? text;
  return { text: text || undefined, data: kept, ...(resources.length > 0 && { resources }), ...(files.length > 0 && { files }) };
}
