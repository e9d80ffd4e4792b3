/** A model wrote the title, so it must not become a link or an image. */
export const plainly = (title: string): string => title.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#!|~]/g, '\\$&');
