// Screens are written in English. A plugin's locales/zh.json maps each of its texts to Chinese.
import i18next from 'i18next';
import common from './locales/zh.json';

export type Language = 'en' | 'zh';
export type Translate = (english: string, values?: Record<string, unknown>) => string;

const KEY = 'ffai.language';

const languageOf = (tag: string): Language => (/^zh\b/i.test(tag) ? 'zh' : 'en');

/** It is fixed for as long as the page is open, so a module can translate its texts as it loads. */
export const language = languageOf(localStorage.getItem(KEY) ?? navigator.language);
export const locale = language === 'zh' ? 'zh-CN' : navigator.language.startsWith('en') ? navigator.language : 'en';

/** Reloads the page if that is another language. Returns whether it does. */
export function setLanguage(tag: string): boolean {
  localStorage.setItem(KEY, languageOf(tag));
  if (languageOf(tag) !== language) location.reload();
  return languageOf(tag) !== language;
}

/** `{{name}}` in a text stands for that value. */
export function translator(zh: Record<string, string> = {}): Translate {
  const texts = i18next.createInstance();
  void texts.init({
    lng: language,
    resources: { zh: { translation: { ...common, ...zh } } },
    initAsync: false,
    fallbackLng: false,
    keySeparator: false,
    nsSeparator: false,
    // React does the escaping.
    interpolation: { escapeValue: false },
  });
  return (english, values) => texts.t(english, { replace: values ?? {} });
}
