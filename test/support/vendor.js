// A provider that admins can make profiles of, whose models each test scripts by name. It makes no request.
import { ModelError } from 'ffai-agent/sdk';
import { ScriptedModel } from 'ffai-agent/sdk/testing';

export const failing =
  (code, retryAfterMs = 0) =>
  () =>
    Promise.reject(new ModelError(code, 'It failed.', retryAfterMs));

export function useVendor() {
  const vendor = {};
  const described = { fake: { description: 'For tests.' } };
  beforeEach(() => Object.assign(vendor, { requests: [], steps: {}, listed: () => [], vectorOf: () => [1, 0] }));
  vendor.asked = () => vendor.requests.map(({ name }) => name);
  vendor.plugin = {
    manifest: {
      id: 'fake',
      contributes: {
        providers: {
          fake: {
            ...described.fake,
            endpoint: { baseUrl: 'https://fake.example/v1', region: 'us' },
            presets: { keyed: { needsKey: true, lacks: ['vision'] }, foreign: { needsClearance: true } },
          },
        },
        embedders: described,
        modelLists: described,
      },
    },
    factory: () => ({
      providers: {
        fake(request, ...rest) {
          vendor.requests.push(request);
          return new ScriptedModel().script(vendor.steps[request.name] ?? `From ${request.name}.`).provider(request, ...rest);
        },
      },
      embedders: {
        async fake(request) {
          vendor.requests.push(request);
          await vendor.steps[request.name]?.(request);
          return { vectors: request.texts.map((text) => Float32Array.from(vendor.vectorOf(text, request.name))) };
        },
      },
      modelLists: { fake: async (endpoint) => vendor.listed(endpoint) },
    }),
  };
  return vendor;
}
