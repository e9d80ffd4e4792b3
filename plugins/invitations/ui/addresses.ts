/** Reads a list as it is pasted from a mail or a spreadsheet. What is no address is kept, so that it is refused and not lost. */
export function peopleIn(text: string): { email: string; name?: string }[] {
  const entries = text.match(/(?:"[^"\n]*"|[^,;\n，；、])+/g) ?? [];
  const people = entries.flatMap((entry) => {
    const [, name, email] = /^([^<]*)<([^>]+)>\s*$/.exec(entry) ?? [];
    if (email) return [{ email: email.trim(), name: name!.replaceAll('"', '').trim() || undefined }];
    const words = entry.split(/\s+/).filter(Boolean);
    const addresses = words.filter((word) => word.includes('@'));
    if (addresses.length !== 1) return words.map((word) => ({ email: word }));
    return [{ email: addresses[0]!, name: words.filter((word) => word !== addresses[0]).join(' ') || undefined }];
  });
  const seen = new Set<string>();
  return people.filter(({ email }) => !seen.has(email.toLowerCase()) && seen.add(email.toLowerCase()));
}
