import { AudioPlayerApi, ImageApi, TextApi, VideoApi } from '@a2ui/web_core/v0_9';
import { AudioOutlined, PictureOutlined, VideoCameraOutlined } from '@ant-design/icons';
import { Markdown } from 'ffai-agent/sdk/ui';
import { use, type ReactNode } from 'react';
import { t } from '../text.ts';
import { LabelContext } from './contexts.ts';
import { define, wordsOf } from './define.tsx';

const MARKUP = /[\n*_`[\\~#]|:\/\//;

/** The address stays text: fetching it could carry data out. */
function NotLoaded({
  icon,
  what,
  url,
  description,
}: {
  icon: ReactNode;
  what: string;
  url: unknown;
  description?: unknown;
}): ReactNode {
  return (
    <span className="display-media muted small" title={wordsOf(url).slice(0, 300)}>
      <span aria-hidden>{icon}</span>
      {[what, wordsOf(description)].filter(Boolean).join(' · ')}
    </span>
  );
}

const Text = define(TextApi, ({ props: { text, variant = 'body' } }) => {
  const words = wordsOf(text);
  if (use(LabelContext)) return <span>{words}</span>;
  // A line such as "- 5%" is no list.
  if (variant === 'body') return MARKUP.test(words) ? <Markdown text={words} /> : <div className="markdown">{words}</div>;
  if (variant === 'caption') return <span className="muted small">{words}</span>;
  return (
    <div role="heading" aria-level={Math.min(6, Number(variant[1]) + 1)} className={`display-heading ${variant}`}>
      {words.replace(/^#{1,6} /, '')}
    </div>
  );
});

export const CONTENT = [
  Text,
  define({ name: 'Markdown', schema: TextApi.schema.omit({ variant: true }) }, ({ props }) => (
    <Markdown text={wordsOf(props.text)} />
  )),
  define(ImageApi, ({ props }) =>
    /^data:image\/(png|jpeg|gif|webp);base64,/.test(wordsOf(props.url)) ? (
      <img
        className={`display-image ${props.variant ?? ''}`}
        src={props.url}
        alt={wordsOf(props.description)}
        style={{ objectFit: props.fit === 'scaleDown' ? 'scale-down' : props.fit }}
      />
    ) : (
      <NotLoaded {...props} icon={<PictureOutlined />} what={t('Image, not loaded')} />
    ),
  ),
  define(VideoApi, ({ props }) => <NotLoaded {...props} icon={<VideoCameraOutlined />} what={t('Video, not loaded')} />),
  define(AudioPlayerApi, ({ props }) => <NotLoaded {...props} icon={<AudioOutlined />} what={t('Audio, not loaded')} />),
];
