// The screens that plugins contribute. A plugin's module is loaded when one of them is first shown.
import { Failure, Waiting, language, useApi, type Loading, type Pages } from 'ffai-agent/sdk/ui';
import { Component, Suspense, lazy, type ComponentType, type ReactNode } from 'react';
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

function componentOf({ plugin, name }: PageItem): ComponentType<object> {
  const key = `${plugin}/${name}`;
  const load = async (): Promise<{ default: ComponentType<object> }> => {
    const module = Object.entries(MODULES).find(([path]) => path.endsWith(`/${plugin}/ui/index.tsx`))?.[1];
    const component = (await module?.())?.default[name];
    if (!component) throw new Error(t('The plugin {{plugin}} has no such screen.', { plugin }));
    return { default: component as ComponentType<object> };
  };
  if (!components.has(key)) components.set(key, lazy(load));
  return components.get(key)!;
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

export function PluginPage<Props extends object>({ page, props }: { page: PageItem; props: Props }): ReactNode {
  const Screen = componentOf(page);
  return (
    <Contained key={`${page.plugin}/${page.name}`}>
      <Suspense fallback={<Waiting />}>
        <Screen {...props} />
      </Suspense>
    </Contained>
  );
}
