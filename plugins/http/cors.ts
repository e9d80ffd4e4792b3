// Any origin is allowed as `*`, with which a browser shows no page the answer to a request that carried cookies.
import type { RouteSpec } from 'ffai-agent/sdk';
import type { Context } from 'koa';

type Exchange = Pick<Context, 'set' | 'status'>;

export const isOpenToAnyOrigin = ({ oauth, cors }: RouteSpec): boolean => !!(oauth || cors);

export const allowAnyOrigin = (context: Exchange): void =>
  context.set({ 'access-control-allow-origin': '*', 'access-control-expose-headers': '*' });

export function answerPreflight(context: Exchange): void {
  allowAnyOrigin(context);
  // `*` does not stand for Authorization.
  context.set({
    'access-control-allow-methods': '*',
    'access-control-allow-headers': 'authorization, *',
    'access-control-max-age': '7200',
  });
  context.status = 204;
}
