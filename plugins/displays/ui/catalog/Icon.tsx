import { IconApi } from '@a2ui/web_core/v0_9';
import * as icons from '@ant-design/icons';
import { use } from 'react';
import { LabelContext } from './contexts.ts';
import { define, wordsOf } from './define.tsx';

const ICONS = new Map(
  Object.entries({
    accountCircle: icons.UserOutlined,
    add: icons.PlusOutlined,
    arrowBack: icons.ArrowLeftOutlined,
    arrowForward: icons.ArrowRightOutlined,
    attachFile: icons.PaperClipOutlined,
    calendarToday: icons.CalendarOutlined,
    call: icons.PhoneOutlined,
    camera: icons.CameraOutlined,
    check: icons.CheckOutlined,
    close: icons.CloseOutlined,
    delete: icons.DeleteOutlined,
    download: icons.DownloadOutlined,
    edit: icons.EditOutlined,
    event: icons.ScheduleOutlined,
    error: icons.ExclamationCircleOutlined,
    fastForward: icons.ForwardOutlined,
    favorite: icons.HeartFilled,
    favoriteOff: icons.HeartOutlined,
    folder: icons.FolderOutlined,
    help: icons.QuestionCircleOutlined,
    home: icons.HomeOutlined,
    info: icons.InfoCircleOutlined,
    locationOn: icons.EnvironmentOutlined,
    lock: icons.LockOutlined,
    lockOpen: icons.UnlockOutlined,
    mail: icons.MailOutlined,
    menu: icons.MenuOutlined,
    moreVert: icons.MoreOutlined,
    moreHoriz: icons.EllipsisOutlined,
    notificationsOff: icons.BellOutlined,
    notifications: icons.BellFilled,
    pause: icons.PauseOutlined,
    payment: icons.CreditCardOutlined,
    person: icons.UserOutlined,
    phone: icons.PhoneOutlined,
    photo: icons.PictureOutlined,
    play: icons.CaretRightOutlined,
    print: icons.PrinterOutlined,
    refresh: icons.ReloadOutlined,
    rewind: icons.BackwardOutlined,
    search: icons.SearchOutlined,
    send: icons.SendOutlined,
    settings: icons.SettingOutlined,
    share: icons.ShareAltOutlined,
    shoppingCart: icons.ShoppingCartOutlined,
    skipNext: icons.StepForwardOutlined,
    skipPrevious: icons.StepBackwardOutlined,
    star: icons.StarFilled,
    starHalf: icons.StarTwoTone,
    starOff: icons.StarOutlined,
    stop: icons.StopOutlined,
    upload: icons.UploadOutlined,
    visibility: icons.EyeOutlined,
    visibilityOff: icons.EyeInvisibleOutlined,
    volumeDown: icons.SoundOutlined,
    volumeMute: icons.MutedOutlined,
    volumeOff: icons.MutedFilled,
    volumeUp: icons.SoundFilled,
    warning: icons.WarningOutlined,
  }),
);

export const Icon = define(IconApi, ({ props: { name, accessibility } }) => {
  const [Known, { svgPath }] = [ICONS.get(wordsOf(name)), Object(name) as { svgPath?: unknown }];
  // It may be all that names its button.
  const label = wordsOf(accessibility?.label) || (use(LabelContext) ? wordsOf(name) : '');
  return (
    <span className="display-icon" {...(label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true })}>
      {Known ? (
        <Known aria-hidden />
      ) : (
        typeof svgPath === 'string' && (
          <svg viewBox="0 0 24 24" width="1em" height="1em" fill="currentColor">
            <path d={svgPath} />
          </svg>
        )
      )}
    </span>
  );
});
