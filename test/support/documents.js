// Small PDF, Word and Excel files, made in memory.
import { strToU8, zipSync } from 'fflate';

const OFFICE = 'http://schemas.openxmlformats.org';
const zip = (parts) => zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
const relations = (type, targets) =>
  `<Relationships xmlns="${OFFICE}/package/2006/relationships">${targets.map((target, at) => `<Relationship Id="r${at}" Type="${OFFICE}/officeDocument/2006/relationships/${type}" Target="${target}"/>`).join('')}</Relationships>`;

/** A page for each text. A locked one asks for a password. */
export function pdf(pages, { isLocked = false, isChinese = false } = {}) {
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(' ')}] >>`,
    isChinese
      ? `<< /Type /Font /Subtype /Type0 /BaseFont /STSong-Light /Encoding /UniGB-UCS2-H /DescendantFonts [<< /Type /Font
/Subtype /CIDFontType0 /BaseFont /STSong-Light /CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >>
/FontDescriptor << /Type /FontDescriptor /FontName /STSong-Light /Flags 6 >> >>] >>`
      : '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>',
    ...pages.flatMap((text, at) => {
      const shown = isChinese ? `<${Buffer.from(text, 'utf16le').swap16().toString('hex')}>` : `(${text})`;
      const content = text ? `BT /F 10 Tf 50 700 Td ${shown} Tj ET` : '50 50 200 200 re f';
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F 3 0 R >> >> /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.4\n';
  const table = objects.map((object, at) => {
    const entry = `${String(file.length).padStart(10, '0')} 00000 n \n`;
    file += `${at + 1} 0 obj\n${object}\nendobj\n`;
    return entry;
  });
  const key = `<${'ab'.repeat(32)}>`;
  const lock = isLocked ? `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >> /ID [${key} ${key}]` : '';
  return `${file}xref\n0 ${table.length + 1}\n0000000000 65535 f \n${table.join('')}trailer\n<< /Size ${table.length + 1} /Root 1 0 R ${lock} >>\nstartxref\n${file.length}\n%%EOF`;
}

/** Each paragraph is `[text, style]`. */
export const docx = (paragraphs) =>
  zip({
    '_rels/.rels': relations('officeDocument', ['word/document.xml']),
    'word/document.xml': `<w:document xmlns:w="${OFFICE}/wordprocessingml/2006/main"><w:body>${paragraphs.map(([text, style]) => `<w:p>${style ? `<w:pPr><w:pStyle w:val="${style}"/></w:pPr>` : ''}<w:r><w:t>${text}</w:t></w:r></w:p>`).join('')}</w:body></w:document>`,
  });

/** Rows by the name of their sheet. An empty row is left out, as Excel does. */
export function xlsx(sheets) {
  const main = `xmlns="${OFFICE}/spreadsheetml/2006/main"`;
  const names = Object.keys(sheets);
  const paths = names.map((_, at) => `worksheets/sheet${at + 1}.xml`);
  const cell = (value, at) =>
    typeof value === 'number' ? `<c r="${at}"><v>${value}</v></c>` : `<c r="${at}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const row = (cells, at) =>
    cells.length > 0
      ? `<row r="${at + 1}">${cells.map((value, column) => cell(value, `${'ABCDEF'[column]}${at + 1}`)).join('')}</row>`
      : '';
  return zip({
    'xl/workbook.xml': `<workbook ${main} xmlns:r="${OFFICE}/officeDocument/2006/relationships"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="r${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relations('worksheet', paths),
    ...Object.fromEntries(
      names.map((name, at) => [
        `xl/${paths[at]}`,
        `<worksheet ${main}><sheetData>${sheets[name].map(row).join('')}</sheetData></worksheet>`,
      ]),
    ),
  });
}
