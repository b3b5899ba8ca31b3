import { NativeSelect, Radio, Stack, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Alert, OverruleRequest } from '#domain';
import { call, withId } from '../../api/client.js';
import { selectOne } from '../../chart/use-chart.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { formatTags } from '../../ui/format.js';

interface Props {
  alert: Alert;
  onClose: () => void;
}

const comment = <TextInput name="comment" label="Comment" placeholder="Optional" />;

function Acknowledge({ alert, onClose }: Props) {
  return (
    <FormDialog
      title="Acknowledge"
      submit="Acknowledge"
      done="Acknowledged."
      onClose={onClose}
      act={(body) => call('post', '/api/v1/alerts/{id}/acknowledge', { ...withId(alert.id), body })}
    >
      <Text size="sm">
        Say that you are on it. Reminders and escalation stop, and everyone still hears of its end.
      </Text>
      <TextInput name="comment" label="Comment" placeholder="Optional" data-autofocus />
    </FormDialog>
  );
}

const PERIODS = [
  { value: '1h', label: 'An hour' },
  { value: '4h', label: '4 hours' },
  { value: '1d', label: 'A day' },
  { value: '7d', label: 'A week' },
];

function Silence({ alert: { id, rule, metric, tags, state }, onClose }: Props) {
  const isOpen = state === 'pending' || state === 'firing';
  const [scope, setScope] = useState(isOpen ? 'alert' : 'series');
  const match = scope === 'series' ? { rule, ...selectOne({ metric, tags }) } : { tags };
  return (
    <FormDialog
      title="Silence"
      submit="Silence"
      done="Silenced. The Alerts page can end it early."
      onClose={onClose}
      act={({ period, comment }) =>
        call('post', '/api/v1/silences', {
          body:
            scope === 'alert'
              ? { alertId: id, untilResolved: true, comment }
              : { match, for: period, comment },
        })
      }
    >
      <Radio.Group label="Tell nobody of" value={scope} onChange={setScope}>
        <Stack gap="xs" mt="xs">
          {isOpen && <Radio value="alert" label="This alert, until it ends" />}
          <Radio value="series" label="This rule on this series" />
          {/* No tags would match everything. */}
          {formatTags(tags) && <Radio value="tags" label={`Anything at ${formatTags(tags)}`} />}
        </Stack>
      </Radio.Group>
      {scope !== 'alert' && <NativeSelect name="period" label="For" data={PERIODS} />}
      {comment}
    </FormDialog>
  );
}

const VERDICTS = [
  ['event', 'A real event', 'If it is still open, subscribers hear of it now'],
  ['sensor-fault', 'A sensor fault', 'For those who maintain the sensors'],
  ['glitch', 'A glitch', 'If it is still open, it is withdrawn from those who heard of it'],
] as const;

function Overrule({ alert, onClose }: Props) {
  const choices = VERDICTS.filter(([verdict]) => verdict !== alert.verdict);
  return (
    <FormDialog
      title="Overrule the verdict"
      submit="Overrule"
      done="Overruled, and kept as a label on its readings."
      onClose={onClose}
      act={(body) =>
        call('post', '/api/v1/alerts/{id}/overrule', {
          ...withId(alert.id),
          body: body as OverruleRequest,
        })
      }
    >
      <Radio.Group name="verdict" label="This is really" defaultValue={choices[0][0]}>
        <Stack gap="xs" mt="xs">
          {choices.map(([verdict, label, description]) => (
            <Radio key={verdict} value={verdict} {...{ label, description }} />
          ))}
        </Stack>
      </Radio.Group>
      {comment}
    </FormDialog>
  );
}

export function Answers({ alert }: { alert: Alert }) {
  return (
    <>
      {alert.state === 'firing' && (
        <DialogButton
          variant={alert.acknowledged ? 'default' : 'filled'}
          dialog={(close) => <Acknowledge alert={alert} onClose={close} />}
        >
          {alert.acknowledged ? 'Acknowledge again' : 'Acknowledge'}
        </DialogButton>
      )}
      <DialogButton dialog={(close) => <Silence alert={alert} onClose={close} />}>
        Silence
      </DialogButton>
      {alert.verdict !== 'finding' && !alert.approaching && (
        <DialogButton dialog={(close) => <Overrule alert={alert} onClose={close} />}>
          Overrule
        </DialogButton>
      )}
    </>
  );
}
