import { Problem } from 'ffai-agent/sdk';

/** docs/displays.md states them for users. */
export const MOST = {
  chars: 4_000_000,
  components: 500,
  componentChars: 200_000,
  componentJsonDepth: 16,
  depth: 32,
  /** These three count each copy that a template makes. */
  drawn: 2_000,
  drawnChars: 200_000,
  tablesAndCharts: 12,
  tableRows: 20_000,
  chartRows: 500,
  versions: 100,
  links: 20,
  fallbackChars: 8_000,
  fallbackRows: 20,
};

export const invalid = (why: string): Problem => new Problem(400, 'invalid_display', why);
