// The screens that plugins contribute. A plugin's module is loaded when one of them is first shown.
import { Failure, Waiting, language, useApi, type Loading, type Pages } from 'ffai-agent/sdk/ui';
import { Component, Suspense, useEffect, useState, type ComponentType, type ReactNode } from 'react';
import { t } from './text.ts';

export interface PageItem {
  plugin: string;
  name: string;
  area: string;
  title: string;
  group?: string;
  tools?: string[];
}

const MODULES = import.meta.glob<{ default: Pages }>(['../../../{plugins,providers,channels}/*/ui/index.tsx']);
const components = new Map<string, ComponentType<object>>();

export function usePages(area: string): Loading<PageItem[]> {
  const { data, ...rest } = useApi<{ pages: PageItem[] }>(`/api/pages?language=${language}`, { revalidateIfStale: false });
  return { ...rest, data: data?.pages.filter((page) => page.area === area) };
}

async function load({ plugin, name }: PageItem): Promise<ComponentType<object>> {
  const module = Object.entries(MODULES).find(([path]) => path.endsWith(`/${plugin}/ui/index.tsx`))?.[1];
  const component = (await module?.())?.default[name];
  if (!component) throw new Error(t('The plugin {{plugin}} has no such screen.', { plugin }));
  return component as ComponentType<object>;
}

/** A screen that breaks, or whose module is gone after an upgrade, takes nothing else with it. */
export class Contained extends Component<{ children: ReactNode }, { error?: unknown }> {
  override state: { error?: unknown } = {};

  static getDerivedStateFromError = (error: unknown): object => ({ error });

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}

/** Not through Suspense, which holds a screen back for 300 ms however soon its module has come. */
export function PluginPage<Props extends object>({ page, props }: { page: PageItem; props: Props }): ReactNode {
  const key = `${page.plugin}/${page.name}`;
  const [outcome, setOutcome] = useState<{ key: string; error?: unknown }>();
  const Screen = components.get(key);
  useEffect(() => {
    if (Screen) return;
    load(page).then(
      (component) => (components.set(key, component), setOutcome({ key })),
      (error: unknown) => setOutcome({ key, error }),
    );
  }, [key]);
  if (!Screen) return outcome?.key === key ? <Failure error={outcome.error} retry={() => location.reload()} /> : <Waiting />;
  return (
    <Contained key={key}>
      <Suspense fallback={<Waiting />}>
        <Screen {...props} />
      </Suspense>
    </Contained>
  );
}
