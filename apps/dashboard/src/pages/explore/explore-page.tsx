import { Box, Flex, Paper } from '@mantine/core';
import { TextLink } from '../../ui/links.js';
import { Loaded } from '../../ui/loaded.js';
import { Empty, Page } from '../../ui/page.js';
import { Readings } from './readings.js';
import { SeriesList } from './series-list.js';
import { useShown } from './use-view.js';

export function ExplorePage() {
  const shown = useShown();
  return (
    <Page title="Explore">
      <Flex gap="md" direction={{ base: 'column', md: 'row' }}>
        <Box w={{ md: 290 }} flex="none">
          <SeriesList shown={shown.data} />
        </Box>
        <Box flex={1} miw={0}>
          <Loaded query={shown} height={400}>
            {(series) =>
              series.length > 0 ? (
                <Readings shown={series} />
              ) : (
                <Paper withBorder py="xl">
                  <Empty title="Choose a series to see its readings">
                    Series of one metric share a chart. If yours is not listed,{' '}
                    <TextLink to="/import" underline="always">
                      import a file
                    </TextLink>
                    .
                  </Empty>
                </Paper>
              )
            }
          </Loaded>
        </Box>
      </Flex>
    </Page>
  );
}
