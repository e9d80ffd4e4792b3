import { Form, Select } from 'antd';
import { Loaded, ModelSelect, Page, SaveForm, api, useApi } from 'ffai-agent/sdk/ui';
import type { ReactNode } from 'react';
import type { Choice } from '../entities.ts';
import { t } from './text.ts';
import { PREFERENCES, optionsOf } from './words.ts';

const PATH = '/api/me/routing';

export const OwnModel = (): ReactNode => (
  <Page title={t('Model')} description={t("Your organisation's rules choose a model for each message, unless you do.")}>
    <Loaded from={useApi<Choice>(PATH)}>
      {(choice) => (
        <SaveForm<Choice> initial={choice} save={(values) => api.request('PUT', PATH, values)}>
          <Form.Item
            name="model"
            label={t('Pinned model')}
            extra={t('A model that you pick for a session, or that its folder has, comes first.')}
          >
            <ModelSelect placeholder={t('Automatic')} />
          </Form.Item>
          <Form.Item
            name="preference"
            label={t('Preference')}
            extra={t('It steers the automatic choice while no model is pinned.')}
          >
            <Select allowClear placeholder={t('Balanced')} options={optionsOf(PREFERENCES)} />
          </Form.Item>
        </SaveForm>
      )}
    </Loaded>
  </Page>
);
