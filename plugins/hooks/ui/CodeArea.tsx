import { Input, type GetProps } from 'antd';
import type { ReactNode } from 'react';

/** Tab moves on to the next control, as in any text area. */
export const CodeArea = (props: GetProps<typeof Input.TextArea>): ReactNode => (
  <Input.TextArea spellCheck={false} autoCapitalize="off" style={{ fontFamily: 'var(--mono)', fontSize: 13 }} {...props} />
);
