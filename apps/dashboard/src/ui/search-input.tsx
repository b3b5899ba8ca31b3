import { TextInput } from '@mantine/core';
import { useState } from 'react';

interface Props {
  label: string;
  value?: string;
  onChange: (value?: string) => void;
}

/** A search that lives in the URL. The URL lags behind typing, so it is followed only between edits. */
export function SearchInput({ label, value = '', onChange }: Props) {
  const [typed, setTyped] = useState<string>();
  return (
    <TextInput
      type="search"
      size="xs"
      w={180}
      aria-label={label}
      placeholder="Search"
      value={typed ?? value}
      onBlur={() => setTyped(undefined)}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(target.value || undefined);
      }}
    />
  );
}
