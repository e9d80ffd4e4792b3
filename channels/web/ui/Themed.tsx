import { App, ConfigProvider, theme, type ThemeConfig } from 'antd';
import english from 'antd/es/locale/en_GB';
import chinese from 'antd/es/locale/zh_CN';
import { language, locale, useIsDark } from 'ffai-agent/sdk/ui';
import { useMemo, type ReactNode } from 'react';

const FONTS =
  "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif";

/** antd takes its colours from kit.css, since its own greys are too faint to read. */
function themeOf(isDark: boolean): ThemeConfig {
  const root = document.documentElement;
  Object.assign(root, { lang: locale }).dataset.theme = isDark ? 'dark' : 'light';
  document.body.style.fontFamily = FONTS;
  const styles = getComputedStyle(root);
  const colour = (name: string): string => styles.getPropertyValue(`--${name}`).trim();
  const [muted, accent, bad, primary] = [colour('muted'), colour('accent'), colour('bad'), isDark ? '#655df0' : colour('accent')];
  const chosen = { itemSelectedColor: accent, itemHoverColor: accent, itemActiveColor: accent, inkBarColor: accent };
  return {
    algorithm: isDark ? theme.darkAlgorithm : theme.defaultAlgorithm,
    token: {
      fontFamily: FONTS,
      motion: !matchMedia('(prefers-reduced-motion: reduce)').matches,
      borderRadius: 8,
      controlHeight: 34,
      opacityLoading: 1,
      colorPrimary: primary,
      colorPrimaryHover: isDark ? '#5d55e8' : '#4338ca',
      colorInfo: primary,
      colorLink: accent,
      colorLinkHover: accent,
      colorError: isDark ? '#d6333f' : bad,
      colorErrorHover: '#b02a35',
      colorErrorText: bad,
      colorErrorBg: colour('bad-soft'),
      colorInfoBg: colour('accent-soft'),
      colorWarningBg: colour('warn-soft'),
      colorSuccessBg: colour('good-soft'),
      controlItemBgActive: colour('accent-soft'),
      controlItemBgActiveHover: colour('accent-soft'),
      colorText: colour('text'),
      colorTextSecondary: muted,
      colorTextTertiary: muted,
      colorTextPlaceholder: isDark ? '#8f90a0' : '#727384',
      colorBgContainer: colour('surface'),
      colorBgElevated: colour('raised'),
      colorBorderSecondary: colour('line'),
    },
    components: {
      Button: {
        primaryShadow: 'none',
        defaultShadow: 'none',
        dangerShadow: 'none',
        defaultHoverColor: accent,
        defaultActiveColor: accent,
      },
      Tabs: chosen,
      Table: { headerBg: colour('sunken'), headerColor: muted, headerSplitColor: 'transparent' },
    },
  };
}

export function Themed({ children }: { children: ReactNode }): ReactNode {
  const isDark = useIsDark();
  return (
    <ConfigProvider
      theme={useMemo(() => themeOf(isDark), [isDark])}
      locale={language === 'zh' ? chinese : english}
      button={{ autoInsertSpace: false }}
      wave={{ disabled: true }}
    >
      <App>{children}</App>
    </ConfigProvider>
  );
}
