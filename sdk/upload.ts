import type { RouteRequest } from './points.ts';
import { Problem } from './problem.ts';

/** The file that is a request's body, with the name from `?name=`. */
export async function uploadIn(request: RouteRequest): Promise<{ name: string; bytes: Buffer }> {
  const name = request.query.name?.trim().toWellFormed().normalize();
  if (!name || /\p{Cc}/u.test(name))
    throw new Problem(400, 'invalid_name', "Give the file's name, without control characters, as in ?name=handbook.pdf.");
  const bytes = await request.bytes();
  if (/^multipart\//i.test(request.raw.headers['content-type'] ?? ''))
    throw new Problem(415, 'invalid_body', 'Send the file itself as the body, not a form. With curl, use --data-binary @FILE.');
  return { name, bytes };
}
