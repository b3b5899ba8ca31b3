import { MultiSelect, type MultiSelectProps } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { type Tags, sortedTags } from '#domain/light';
import { api } from '../api/client.js';
import { formatTags } from './format.js';

/** Equal for two sources exactly when their tags are. */
export const sourceKey = (tags: Tags) => JSON.stringify(sortedTags(tags));

export const sourceName = (tags: Tags) => formatTags(tags) || 'No tags';

interface Props extends Pick<MultiSelectProps, 'label' | 'placeholder' | 'maxValues'> {
  value: Tags[];
  onChange: (value: Tags[]) => void;
}

/** Chooses sources, searching on the server as one types. */
export function SourcesInput({ value, onChange, placeholder, ...input }: Props) {
  const [search, setSearch] = useState('');
  const [q] = useDebouncedValue(search.trim(), 150);
  const { data } = api.useQuery(
    'get',
    '/api/v1/sources/health',
    { params: { query: { q: q || undefined, limit: 20 } } },
    { placeholderData: keepPreviousData },
  );
  const found = data?.sources.map(({ tags }) => tags) ?? [];
  const known = new Map([...value, ...found].map((tags) => [sourceKey(tags), tags]));
  return (
    <MultiSelect
      {...input}
      searchable
      hidePickedOptions
      placeholder={value.length > 0 ? undefined : placeholder}
      nothingFoundMessage="No such source"
      filter={({ options }) => options}
      searchValue={search}
      onSearchChange={setSearch}
      data={[...known].map(([key, tags]) => ({ value: key, label: sourceName(tags) }))}
      value={value.map(sourceKey)}
      onChange={(keys) => onChange(keys.map((key) => known.get(key)!))}
    />
  );
}
