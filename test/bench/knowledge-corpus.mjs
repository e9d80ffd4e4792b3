// Manuals that Debian 12 packages, fetched once into a cache outside the repository.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { sectionsOfHtml } from '../../dist/plugins/extract/html.js';
import { passagesOf } from '../../dist/plugins/knowledge/passages.js';

const CACHE = join(homedir(), '.cache/ffai-bench-knowledge');
/** A little over 100,000, since the server drops a few that are blank. */
const PASSAGES = 100_500;
const PER_DOCUMENT = 100;

/** Language, title, package and pages. The last fills what room is left. */
const MANUALS = [
  ['zh', 'LibreOffice 帮助', 'libreoffice-help-zh-cn', /\/text\/.*\.html$/],
  ['zh', 'Debian 管理员手册', 'debian-handbook', /\/zh-CN\/.*\.html$/],
  ['zh', 'Debian 参考手册', 'debian-reference-zh-cn', /\.zh-cn\.html$/],
  ['zh', 'Debian 常见问题', 'debian-faq-zh-cn', /\.zh-cn\.html$/],
  ['zh', 'Debian 新维护者手册', 'maint-guide-zh-cn', /\.html$/],
  ['zh', 'Debian Edu 手册', 'debian-edu-doc-zh-cn', /\.html$/],
  ['zh', 'KiCad 手册', 'kicad-doc-zh', /\.html$/],
  ['zh', 'GIMP 帮助', 'gimp-help-zh-cn', /\.html$/],
  ['zh', '手册页', 'manpages-zh', /\/man\/zh_CN\/.*\.gz$/],
  ['zh', 'Linux 内核文档', 'linux-doc-6.1', /\/zh_CN\/.*\.html$/],
  ['en', 'LibreOffice help', 'libreoffice-help-en-us', /\/text\/.*\.html$/],
  ['en', 'Debian handbook', 'debian-handbook', /\/en-US\/.*\.html$/],
  ['en', 'Debian reference', 'debian-reference-en', /\.en\.html$/],
  ['en', 'Debian FAQ', 'debian-faq', /\.en\.html$/],
  ['en', 'GIMP help', 'gimp-help-en', /\.html$/],
  ['en', 'PostgreSQL manual', 'postgresql-doc-15', /\.html$/],
  ['en', 'Python manual', 'python3.11-doc', /\/html\/(?!genindex).*\.html$/],
  ['en', 'Linux kernel manual', 'linux-doc-6.1', /\/html\/(?!translations|genindex).*\.html$/],
];

function unpacked(name) {
  const folder = join(CACHE, name);
  if (existsSync(folder)) return folder;
  mkdirSync(CACHE, { recursive: true });
  const cwd = mkdtempSync(`${folder}-`);
  execFileSync('apt-get', ['download', name], { cwd });
  execFileSync('dpkg-deb', ['-x', readdirSync(cwd)[0], '.'], { cwd });
  renameSync(cwd, folder);
  return folder;
}

function sectionsOf(file) {
  const html = file.endsWith('.gz')
    ? execFileSync(join(unpacked('mandoc'), 'usr/bin/mandoc'), ['-Thtml', '-Kutf-8', file], { encoding: 'utf8', stdio: 'pipe' })
    : readFileSync(file, 'utf8');
  // What comes before the first heading is the site's menu.
  return sectionsOfHtml(html.slice(Math.max(html.search(/<h[1-6]/), 0)).replaceAll('¶', ''));
}

const isChinese = (text) => (text.match(/\p{Script=Han}/gu)?.length ?? 0) > text.length / 10;

/** Repeated sections are left out, and so are those of a Chinese manual that nobody has translated. */
function gather() {
  const [documents, seen] = [[], new Set()];
  let total = 0;
  for (const [language, title, name, pages] of MANUALS) {
    const files = readdirSync(unpacked(name), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .filter((file) => pages.test(file));
    let document;
    for (const file of files.sort()) {
      if (!document || document.passages >= PER_DOCUMENT)
        documents.push((document = { language, name: `${title} ${documents.length}.html`, passages: 0, sections: [] }));
      for (const section of sectionsOf(file)) {
        if (seen.has(section.text) || (language === 'zh' && !isChinese(section.text))) continue;
        const { length } = [...passagesOf([section])];
        seen.add(section.text);
        document.sections.push(section);
        document.passages += length;
        if ((total += length) >= PASSAGES) return documents;
      }
    }
  }
  throw new Error(`The manuals have only ${total} passages.`);
}

/** Each document is some consecutive pages of one manual: `{ language, name, passages, sections }`. */
export function corpus() {
  const file = join(CACHE, 'corpus.json');
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(gather().filter(({ passages }) => passages > 0)));
  return JSON.parse(readFileSync(file, 'utf8'));
}
