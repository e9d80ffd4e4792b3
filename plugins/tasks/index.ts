import { definePlugin } from 'ffai-agent/sdk';

export default definePlugin(() => ({}));
