import { Alert } from '@mantine/core';
import { useMutationState } from '@tanstack/react-query';
import { useRouter } from '@tanstack/react-router';
import { useState } from 'react';
import { useMay } from '../../shell/session.js';
import { Empty, Page } from '../../ui/page.js';
import { FileDrop } from './file-drop.js';
import { FileImport } from './file-import.js';

/** Imports that went on while other pages were looked at. */
function UnderWay() {
  const names = useMutationState({
    filters: { mutationKey: ['import'], status: 'pending' },
    select: ({ options }) => options.mutationKey![1] as string,
  });
  if (names.length === 0) return null;
  return <Alert title={`Importing ${names.join(', ')}`}>A message will say how it ends.</Alert>;
}

export function ImportPage() {
  const [file, setFile] = useState(useRouter().state.location.state.file);
  const mayWrite = useMay('write');
  return (
    <Page
      title="Import"
      about="Imported readings notify nobody. A file that is refused stores nothing."
    >
      {!mayWrite ? (
        <Empty title="You may look, but not import">An operator can import files.</Empty>
      ) : file ? (
        <FileImport file={file} onClose={() => setFile(undefined)} />
      ) : (
        <>
          <UnderWay />
          <FileDrop height={240} onDrop={setFile} />
        </>
      )}
    </Page>
  );
}
