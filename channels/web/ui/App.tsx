import type { SignIns } from 'ffai-agent/sdk/client';
import { MeContext, Waiting, useApi } from 'ffai-agent/sdk/ui';
import { Suspense, lazy, useEffect, type ReactNode } from 'react';
import { Route, Router, Switch } from 'wouter';
import { useHashLocation } from 'wouter/use-hash-location';
import { restart, type Arrival } from './arrival.ts';
import Console from './Console.tsx';
import { Workbench } from './workbench/Workbench.tsx';

const Connect = lazy(() => import('./Connect.tsx'));
const NotConnected = lazy(() => import('./NotConnected.tsx'));
const Operator = lazy(() => import('./Operator.tsx'));
const Setup = lazy(() => import('./Setup.tsx'));
const SignIn = lazy(() => import('./SignIn.tsx'));

export function App({ signIns: first, problem }: Arrival): ReactNode {
  const { data: signIns } = useApi<SignIns>('/api/sign-in', { fallbackData: first, revalidateOnMount: false });
  // Such as after signing out, or switching organisation, in another tab.
  const isAnother = signIns?.me?.member.id !== first?.me?.member.id;
  useEffect(() => void (isAnother && restart()), [isAnother]);

  return (
    <Router hook={useHashLocation}>
      <MeContext value={signIns?.me}>
        <Suspense fallback={<Waiting />}>
          <Switch>
            <Route path="/operator/*?">
              <Operator />
            </Route>
            <Route path="/not-connected/:code">{({ code }) => <NotConnected code={code} />}</Route>
            {(!signIns?.me || problem) && (
              <Route>
                <SignIn problem={problem} isSignedIn={!!signIns?.me} />
              </Route>
            )}
            <Route path="/connect/:id">{({ id }) => <Connect key={id} id={id} />}</Route>
            <Route path="/setup/:step?">{({ step }) => <Setup step={step} />}</Route>
            <Route path="/admin/*?">
              <Console area="admin" />
            </Route>
            <Route path="/settings/*?">
              <Console area="settings" />
            </Route>
            <Route>
              <Workbench />
            </Route>
          </Switch>
        </Suspense>
      </MeContext>
    </Router>
  );
}
