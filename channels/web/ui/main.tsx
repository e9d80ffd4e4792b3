import { createRoot } from 'react-dom/client';
import '../../../sdk/ui/kit.css';
import { App } from './App.tsx';
import { arrive } from './arrival.ts';
import './shell.css';
import { Themed } from './Themed.tsx';

addEventListener('hashchange', () => /^#(link|problem|session)=/.test(location.hash) && location.reload());

const arrival = await arrive();
if (arrival)
  createRoot(document.getElementById('root')!).render(
    <Themed>
      <App {...arrival} />
    </Themed>,
  );
