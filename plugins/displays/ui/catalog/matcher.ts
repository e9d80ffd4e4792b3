// The worker of matching.ts.
onmessage = ({ data: [pattern, text] }: MessageEvent<[string, string]>) => {
  postMessage('began');
  try {
    postMessage(new RegExp(pattern).test(text));
  } catch {
    postMessage(true);
  }
};
