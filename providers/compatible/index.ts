import { ModelError, definePlugin, type Provider } from 'ffai-agent/sdk';

/** Data goes to these vendors only once the operator has cleared it, whichever provider reaches them. */
const NEEDS_CLEARANCE = /(^|\.)(openai\.com|anthropic\.com|generativelanguage\.googleapis\.com)\.?$/;

export default definePlugin<'chatCompletions' | 'egress' | 'settings'>(({ chatCompletions, egress, settings: { env } }) => {
  let provider: Provider | undefined;

  function connect(): Provider {
    const { FFAI_COMPATIBLE_BASE_URL: baseUrl = '', FFAI_COMPATIBLE_API_KEY: apiKey } = env;
    if (!/^https?:\/\//.test(baseUrl) || !URL.canParse(baseUrl)) {
      throw new ModelError(
        'model_not_allowed',
        'The operator must set FFAI_COMPATIBLE_BASE_URL to an address such as http://localhost:11434/v1.',
      );
    }
    const { hostname } = new URL(baseUrl);
    if (NEEDS_CLEARANCE.test(hostname) && env.FFAI_LLM_EGRESS_COMPLIANCE_CLEARED !== 'true') {
      throw new ModelError(
        'model_not_allowed',
        `Data may not go to ${hostname} until the operator sets FFAI_LLM_EGRESS_COMPLIANCE_CLEARED=true.`,
      );
    }
    return chatCompletions.connect({ provider: 'compatible', baseUrl, apiKey, dispatcher: egress.unguarded() });
  }

  return { providers: { compatible: (request, sink, context) => (provider ??= connect())(request, sink, context) } };
});
