import { Stack, Text } from '@mantine/core';
import { Dropzone } from '@mantine/dropzone';
import { notifications } from '@mantine/notifications';
import { IconFileImport } from '@tabler/icons-react';
import { useNavigate } from '@tanstack/react-router';

declare module '@tanstack/react-router' {
  interface HistoryState {
    /** A URL cannot hold it. */
    file?: File;
  }
}

interface Props {
  height?: number;
  /** By default, the file is taken to the Import page. */
  onDrop?: (file: File) => void;
}

export function FileDrop({ height = 110, onDrop }: Props) {
  const navigate = useNavigate();
  return (
    <Dropzone
      multiple={false}
      useFsAccessApi={false}
      inputProps={{ 'aria-label': 'File to import' }}
      onDrop={([file]) =>
        onDrop ? onDrop(file) : void navigate({ to: '/import', state: { file } })
      }
      onReject={() => notifications.show({ message: 'Drop one file at a time.', color: 'red' })}
    >
      <Stack align="center" justify="center" ta="center" gap={4} mih={height}>
        <IconFileImport size={30} stroke={1.4} aria-hidden />
        <Text fw={500}>Drop a file here, or choose one</Text>
        <Text size="sm" c="dimmed" maw={460}>
          CSV, Excel, Parquet, or a logger’s or agency’s export. You see a preview before anything
          is stored.
        </Text>
      </Stack>
    </Dropzone>
  );
}
