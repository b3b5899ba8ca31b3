import { Anchor, Badge, Stack, Switch, Text } from '@mantine/core';
import { useState } from 'react';
import type { ResidentOffer } from '#domain';
import { describeFilter } from '#domain/light';
import { api, call } from '../../api/client.js';
import { Copyable } from '../../ui/copyable.js';
import { DialogButton } from '../../ui/dialog-button.js';
import { FormDialog } from '../../ui/form-dialog.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import { SourcesInput } from '../../ui/source-input.js';
import { RuleFields } from './match-fields.js';

function OfferDialog({ old, onClose }: { old: ResidentOffer; onClose: () => void }) {
  const [offer, setOffer] = useState({ ...old, enabled: true });
  const change = (changed: Partial<ResidentOffer>) => setOffer({ ...offer, ...changed });
  return (
    <FormDialog
      title="The residents' page"
      submit="Save"
      done="Saved."
      size="lg"
      onClose={onClose}
      act={() => call('put', '/api/v1/residents/offer', { body: offer })}
    >
      <Switch
        label="Open to anyone who can reach this server"
        checked={offer.enabled}
        onChange={({ target }) => change({ enabled: target.checked })}
      />
      <SourcesInput
        label="Places that they can choose from"
        value={offer.sources}
        onChange={(sources) => change({ sources })}
      />
      <RuleFields
        value={offer.match}
        onChange={(changed) => change({ match: { ...offer.match, ...changed } })}
      />
    </FormDialog>
  );
}

export function Residents() {
  const query = api.useQuery('get', '/api/v1/residents/offer');
  return (
    <Loaded query={query}>
      {(offer) => (
        <Section
          title="The residents' page"
          about="People without an account choose places there, confirm their address, and get those places' events by email."
          actions={
            <>
              <Badge color={offer.enabled ? 'teal' : 'gray'}>{offer.enabled ? 'On' : 'Off'}</Badge>
              <DialogButton
                size="xs"
                dialog={(close) => <OfferDialog old={offer} onClose={close} />}
              >
                {offer.enabled ? 'Change' : 'Turn on'}
              </DialogButton>
            </>
          }
        >
          {offer.enabled && (
            <Stack gap="xs">
              <Text size="sm">
                On offer: {describeFilter({ ...offer.match, sources: offer.sources })}
              </Text>
              <Copyable text={`${location.origin}/subscribe`} label="The page's address" />
              <Anchor href="/subscribe" target="_blank" size="sm" mr="auto">
                See it as a resident does
              </Anchor>
            </Stack>
          )}
        </Section>
      )}
    </Loaded>
  );
}
