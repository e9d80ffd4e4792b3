// The first run's step: connect a model, test it, and make it the default.
import { Alert, Button, Checkbox, Form } from 'antd';
import { Loaded, SaveForm, api, operatorApi, useApi, useMe, type StepProps } from 'ffai-agent/sdk/ui';
import { useState, type ReactNode } from 'react';
import { EndpointFields, definitionIn, useIsOperator, type EndpointValues } from './EndpointFields.tsx';
import { ModelInput } from './ModelInput.tsx';
import {
  CLEARANCE,
  freeName,
  makeDefault,
  saveProfile,
  testProfile,
  useProfiles,
  useProviders,
  withinProfile,
} from './profiles.ts';
import type { Profile, Provider, Tested } from './profiles.ts';
import { TestResult } from './TestResult.tsx';
import { t } from './text.ts';

type Values = EndpointValues & { clears?: boolean; model?: string };

function Connect({ providers, profiles, next }: StepProps & { providers: Provider[]; profiles: Profile[] }): ReactNode {
  const [{ base }, [form], isOperator] = [useMe(), Form.useForm<Values>(), useIsOperator()];
  const [last, setLast] = useState<{ id: string; profile: Profile; tested: Tested }>();
  const [id, model] = [Form.useWatch('id', form), Form.useWatch('model', form)];
  const [chosen, tried] = [providers.find((provider) => provider.id === id), last?.id === id ? last : undefined];
  const isCleared = useApi<{ cleared: boolean }>(CLEARANCE).data?.cleared;
  const lacksClearance = isCleared === false && (chosen?.needsClearance || tried?.profile.needsClearance);

  async function save(values: Values): Promise<void> {
    if (values.clears) await operatorApi.request('PUT', CLEARANCE, { cleared: true });
    const definition = definitionIn(values, providers);
    const name = tried?.profile.name ?? freeName(chosen!, profiles);
    const profile = await saveProfile(base, name, { ...definition, apiKey: definition.apiKey ?? null });
    if (last && !tried) await api.request('DELETE', `${base}/profiles/${last.profile.name}`);
    const tested = await testProfile(base, name, values.model);
    setLast({ id, profile, tested });
    if (!tested.ok) return;
    if (!values.model?.trim()) return form.setFieldValue('model', withinProfile(tested.model!));
    await makeDefault(base, profile, tested);
    next();
  }

  return (
    <SaveForm<Values> form={form} save={save} done="" verb={model?.trim() ? t('Use this model') : t('Test the connection')}>
      <EndpointFields providers={providers} onPick={() => form.setFieldsValue({ model: undefined, clears: false })} />
      {lacksClearance &&
        (isOperator ? (
          <Form.Item
            name="clears"
            valuePropName="checked"
            extra={t('This holds for every organisation on this server. You can withdraw it on the operator pages.')}
            rules={[{ type: 'enum', enum: [true], required: true, message: t('This vendor cannot be used without it.') }]}
          >
            <Checkbox>{t('Messages and files may be sent to OpenAI, Anthropic and Google.')}</Checkbox>
          </Form.Item>
        ) : (
          <Alert
            type="warning"
            showIcon
            title={t('This vendor needs clearance. Ask the operator, who runs this server, to give it under Model vendors.')}
          />
        ))}
      {tried && (
        <>
          <TestResult tested={tried.tested} />
          <Form.Item
            name="model"
            label={t('Model')}
            extra={t('Choose one or type its name. It becomes the default for everyone.')}
          >
            <ModelInput models={tried.tested.models} />
          </Form.Item>
        </>
      )}
    </SaveForm>
  );
}

export function Step({ next }: StepProps): ReactNode {
  const [providers, profiles, [wantsOther, setWantsOther]] = [useProviders(), useProfiles(), useState(false)];
  return (
    <Loaded from={useApi<{ model: string; demo: boolean }>('/api/model')}>
      {({ model, demo }) =>
        demo || wantsOther ? (
          <Loaded from={providers}>
            {(all) => <Loaded from={profiles}>{(made) => <Connect providers={all} profiles={made} next={next} />}</Loaded>}
          </Loaded>
        ) : (
          <div className="stack">
            <Alert type="success" showIcon title={t('A model is set up already: {{model}}', { model })} />
            <div className="row">
              <Button type="primary" onClick={next}>
                {t('Keep it')}
              </Button>
              <Button onClick={() => setWantsOther(true)}>{t('Connect another')}</Button>
            </div>
          </div>
        )
      }
    </Loaded>
  );
}
