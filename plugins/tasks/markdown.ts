/** A model wrote the title, so it must not hide a link or load an image. */
export const plainly = (title: string): string => title.replace(/\s+/g, ' ').replace(/[\\[<]/g, '\\$&');
