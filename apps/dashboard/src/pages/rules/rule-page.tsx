import { Button, Fieldset, Grid, Group, Paper, Stack, Text } from '@mantine/core';
import { getRouteApi, useNavigate } from '@tanstack/react-router';
import { useRef, useState } from 'react';
import type { Rule, RuleRequest } from '#domain';
import { api, call, withId } from '../../api/client.js';
import { useAction } from '../../api/use-action.js';
import { useMay } from '../../shell/session.js';
import { ErrorNote } from '../../ui/error-note.js';
import { ButtonLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Page } from '../../ui/page.js';
import { UnsavedGuard } from '../../ui/unsaved-guard.js';
import { Backtest } from './backtest.js';
import { type Draft, draftOf, ruleOf } from './draft.js';
import { RuleFields } from './rule-fields.js';

const isSame = (a: Draft, b: Draft) => JSON.stringify(a) === JSON.stringify(b);

function Editor({ first }: { first: RuleRequest & Partial<Rule> }) {
  const { id, set } = first;
  const [untouched] = useState(() => draftOf(first));
  const [draft, setDraft] = useState(untouched);
  const lastSeen = useRef(untouched);
  const mayOperate = useMay('operate');
  const navigate = useNavigate();
  const save = useAction(
    async () => {
      const body = ruleOf(draft);
      if (!id) return call('post', '/api/v1/rules', { body });
      const was = lastSeen.current;
      lastSeen.current = draftOf((await call('get', '/api/v1/rules/{id}', withId(id))) as Rule);
      if (!isSame(was, lastSeen.current)) {
        throw new Error(
          'Someone has changed this rule since you opened it. Reload to see their version, or save again to replace it.',
        );
      }
      return call('put', '/api/v1/rules/{id}', { ...withId(id), body });
    },
    {
      done: 'The rule is in force.',
      isErrorShown: true,
      onDone: () => void navigate({ to: '/rules', ignoreBlocker: true }),
    },
  );
  return (
    <Grid>
      <Grid.Col span={{ base: 12, md: 4 }} miw={0}>
        <Paper
          component="form"
          aria-label="The rule"
          withBorder
          p="md"
          onSubmit={(event) => {
            event.preventDefault();
            save.mutate();
          }}
        >
          <Stack gap="sm">
            <Fieldset variant="unstyled" disabled={!mayOperate} miw={0}>
              <RuleFields draft={draft} onChange={setDraft} />
            </Fieldset>
            {set && (
              <Text size="xs" c="dimmed">
                This rule is of the set {set}. Applying that file again undoes changes made here.
              </Text>
            )}
            <ErrorNote error={save.error} />
            {!isSame(draft, untouched) && <UnsavedGuard />}
            {mayOperate && (
              <Group gap="xs">
                <Button type="submit" loading={save.isPending}>
                  Save
                </Button>
                <ButtonLink to="/rules" variant="default" ignoreBlocker>
                  Cancel
                </ButtonLink>
              </Group>
            )}
          </Stack>
        </Paper>
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 8 }} miw={0}>
        <Backtest draft={draft} />
      </Grid.Col>
    </Grid>
  );
}

export function NewRulePage() {
  const { select = {} } = getRouteApi('/rules/new').useSearch();
  return (
    <Page title="A new rule">
      <Editor first={{ name: '', select, when: { above: NaN }, severity: 'warning' }} />
    </Page>
  );
}

export function RulePage() {
  const { id } = getRouteApi('/rules/$id').useParams();
  // Never from the cache, as saving an older copy would undo someone's change.
  const query = api.useQuery('get', '/api/v1/rules/{id}', withId(id), { gcTime: 0 });
  return (
    <Page
      title={query.data?.name ?? `Rule ${id}`}
      actions={
        <ButtonLink to="/alerts" search={{ ruleId: id }} variant="default">
          Its alerts
        </ButtonLink>
      }
    >
      <Loaded query={query} height={400}>
        {(rule) => <Editor key={id} first={rule as Rule} />}
      </Loaded>
    </Page>
  );
}
