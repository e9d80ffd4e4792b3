export interface ClientOptions {
  /** In a browser the default is the page's own server. */
  readonly baseUrl?: string;
  /** An API key. Without one, a browser's cookie is used. */
  readonly key?: string;
}

export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  readonly code: string;

  constructor(status: number, code: string, message: string) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

export class Transport {
  readonly #options: ClientOptions;

  constructor(options: ClientOptions) {
    this.#options = options;
  }

  async send(
    method: string,
    path: string,
    body: unknown,
    extra: Record<string, string>,
    signal?: AbortSignal,
  ): Promise<Response> {
    const { baseUrl = '', key } = this.#options;
    const isFile = body instanceof Blob;
    const headers = {
      ...extra,
      ...(key && { authorization: `Bearer ${key}` }),
      ...(body !== undefined && !isFile && { 'content-type': 'application/json' }),
    };
    const response = await fetch(baseUrl.replace(/\/$/, '') + path, {
      method,
      headers,
      body: isFile ? body : JSON.stringify(body),
      signal,
    });
    if (response.ok) return response;
    // A proxy in between answers with a page of its own.
    const problem = (await response.json().catch(() => ({}))) as { code?: string; detail?: string };
    throw new ApiError(
      response.status,
      problem.code ?? 'http_error',
      problem.detail ?? `The server answered ${response.status}.`,
    );
  }
}
