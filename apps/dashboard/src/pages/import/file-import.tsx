import { Alert, Box, Button, Flex, Group, Progress, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { ImportReport } from '#domain';
import { isOutage } from '../../api/client.js';
import { selectAll } from '../../api/series.js';
import { ErrorNote } from '../../ui/error-note.js';
import { ButtonLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Section } from '../../ui/page.js';
import { UnsavedGuard } from '../../ui/unsaved-guard.js';
import { Answers } from './answers.js';
import { optionsIn, reworded } from './option-fields.js';
import { Report, totalOf } from './report.js';
import { isPreviewPartial } from './upload.js';
import { type Import, useImport } from './use-import.js';

/** The names of more would make too long a URL. */
const MOST_LINKED = 60;

function Refusal({ error, retry }: { error: Error; retry: () => unknown }) {
  if (optionsIn(error.message).length === 0)
    return <ErrorNote error={error} retry={isOutage(error) ? retry : undefined} />;
  return (
    <Alert color="yellow" title="This needs an answer">
      {reworded(error.message)}
    </Alert>
  );
}

function Sending({ sent, cancel }: Import) {
  return (
    <Stack gap="xs">
      <Group justify="space-between" mih={30}>
        <Text size="sm">
          {sent < 1 ? `Reading the file: ${Math.floor(100 * sent)}%` : 'Storing the readings'}
        </Text>
        {/* Once the server has all of it, it will finish regardless. */}
        {sent < 1 && (
          <Button variant="default" size="xs" onClick={cancel}>
            Cancel
          </Button>
        )}
      </Group>
      <Progress aria-label="The import" value={100 * sent} animated={sent === 1} />
    </Stack>
  );
}

function Imported({
  name,
  report,
  another,
}: {
  name: string;
  report: ImportReport;
  another: ReactNode;
}) {
  const linked = report.series.slice(0, MOST_LINKED);
  const search = { select: linked.length > 0 ? selectAll(linked) : undefined };
  return (
    <Section
      title={`Stored ${totalOf(report)}`}
      about={name}
      flush
      actions={
        <>
          {another}
          <ButtonLink variant="default" to="/review" search={search}>
            Review outliers
          </ButtonLink>
          <ButtonLink to="/explore" search={search}>
            Explore
          </ButtonLink>
        </>
      }
    >
      <Report report={report} />
    </Section>
  );
}

export function FileImport({ file, onClose }: { file: File; onClose: () => void }) {
  const state = useImport(file);
  const { options, preview, store } = state;
  const another = (
    <Button variant="default" onClick={onClose}>
      Another file
    </Button>
  );
  if (store.data) return <Imported name={file.name} report={store.data} another={another} />;

  const isPartial = isPreviewPartial(file);
  // Later lines may settle what the first ones leave open.
  const mayImport = preview.isSuccess || (isPartial && preview.isError);
  const error = store.error ?? preview.error;
  return (
    <Flex gap="md" direction={{ base: 'column', md: 'row' }}>
      <Box flex={1} miw={0}>
        <Section
          title={file.name}
          about={
            preview.data &&
            `Read as ${preview.data.format}: ${totalOf(preview.data)}${isPartial ? ' in its first 8 MB' : ''}. Nothing is stored yet.`
          }
          flush
          actions={
            !store.isPending && (
              <>
                {another}
                <Button disabled={!mayImport} onClick={() => store.mutate()}>
                  Import
                </Button>
              </>
            )
          }
        >
          {(error || store.isPending) && (
            <Box px="md" pb="md">
              {store.isPending ? (
                <Sending {...state} />
              ) : (
                <Refusal
                  error={error!}
                  retry={store.error ? () => store.mutate() : preview.refetch}
                />
              )}
            </Box>
          )}
          {!preview.error && (
            <Loaded query={preview} height={200}>
              {(report) => <Report report={report} />}
            </Loaded>
          )}
        </Section>
      </Box>
      <Box w={{ md: 320 }} flex="none">
        <Answers {...state} />
      </Box>
      {Object.keys(options).length > 0 && !store.isPending && <UnsavedGuard />}
    </Flex>
  );
}
