// What each client must be told. Without a key, it signs in through the browser.
import { t } from './text.ts';

const NAME = 'ffai';

export interface Recipe {
  label: string;
  /** Where the text goes. */
  step: string;
  title: string;
  language?: string;
  text: string;
  /** How the sign-in begins. */
  signIn: string;
}

const json = (value: object): string => JSON.stringify(value, null, 2);
const inShell = (word: string): string => (/^[\w:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

export function recipesFor(url: string, key: string | undefined): Record<'claude' | 'cursor' | 'code' | 'other', Recipe> {
  const headers = key === undefined ? undefined : { Authorization: `Bearer ${key}` };
  const header = headers && `Authorization: ${headers.Authorization}`;
  return {
    claude: {
      label: 'Claude Code',
      step: t('Run this in a terminal.'),
      title: t('Command'),
      text: `claude mcp add --transport http --scope user ${NAME} ${inShell(url)}${header ? ` --header "${header}"` : ''}`,
      signIn: t('Then type /mcp in Claude Code, choose ffai and sign in.'),
    },
    cursor: {
      label: 'Cursor',
      step: t('Add this to the file in your home folder.'),
      title: '~/.cursor/mcp.json',
      language: 'json',
      text: json({ mcpServers: { [NAME]: { url, headers } } }),
      signIn: t("Then connect ffai in Cursor's MCP settings and sign in."),
    },
    code: {
      label: 'VS Code',
      step: t('Run the command "MCP: Open User Configuration", and add this to the file.'),
      title: 'mcp.json',
      language: 'json',
      text: json({ servers: { [NAME]: { type: 'http', url, headers } } }),
      signIn: t('Then start the server there and sign in.'),
    },
    other: {
      label: t('Other'),
      step: t('Add a remote server with the transport Streamable HTTP.'),
      title: header ? t('Address and header') : t('Address'),
      text: header ? `${url}\n${header}` : url,
      signIn: t('A client that supports OAuth then opens your browser.'),
    },
  };
}
