import { definePlugin, type Wire } from 'ffai-agent/sdk';
import { converse, inputsOf } from './conversation.ts';
import { errorInStream } from './errors.ts';
import { Reader, partsAsSent, partsOf } from './reading.ts';
import { list, pages, stream, target } from './requests.ts';
import { aliasOf, callId, items, json, tools } from './serialise.ts';

const wire: Wire = {
  target,
  stream,
  list,
  pages,
  error: errorInStream,
  count: (value) => (Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : 0),
  reading: (sink, offered) => new Reader(sink, offered),
  converse,
  partsAsSent,
  partsOf,
  inputsOf,
  aliasOf,
  callId,
  json,
  items,
  tools,
};

export default definePlugin(() => ({ services: { wire } }));
