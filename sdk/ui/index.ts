// What a plugin's screens are made of, beside React and antd.
export * from './actions.tsx';
export * from './api.ts';
export * from './Chart.tsx';
export * from './Code.tsx';
export * from './DataTable.tsx';
export * from './errors.ts';
export * from './format.ts';
export * from './forms.tsx';
export * from './layout.tsx';
export * from './markdown/Markdown.tsx';
export * from './pages.ts';
export * from './text.ts';
export * from './theme.ts';
