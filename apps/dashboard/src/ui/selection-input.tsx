import { Checkbox, Group, Select, TagsInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Matcher, NamesAnswer, Selection } from '#domain';
import { isGlob } from '#domain/light';
import { send } from '../api/client.js';

const SUGGESTIONS = 30;

/** What the server knows under `path` among the chosen series, narrowed as one types. */
function useNames(path: string, among: Selection) {
  const [search, onSearchChange] = useState('');
  const [isOpen, setOpen] = useState(false);
  const [q] = useDebouncedValue(search.trim(), 150);
  const query = { select: JSON.stringify(among), q: q || undefined, limit: SUGGESTIONS };
  const { data } = useQuery({
    queryKey: ['names', path, query],
    queryFn: ({ signal }) =>
      send<NamesAnswer>('get', `/api/v1/${path}`, { params: { query }, signal }),
    placeholderData: keepPreviousData,
    enabled: isOpen,
  });
  return {
    data: data?.names.map(({ name }) => name) ?? [],
    searchValue: search,
    onSearchChange,
    onFocus: () => setOpen(true),
    onBlur: () => setOpen(false),
  };
}

interface MatcherProps {
  label: string;
  path: string;
  among: Selection;
  value?: Matcher;
  onChange: (value?: Matcher) => void;
  autoFocus?: boolean;
}

/** Some names, or one pattern. */
function MatcherInput({ path, among, value = [], onChange, ...input }: MatcherProps) {
  const names = useNames(path, among);
  const shown = isGlob(value) ? [value.glob] : [value].flat();
  const [error, setError] = useState<string>();
  const change = (texts: string[]) => {
    const added = texts.find((text) => !shown.includes(text));
    const isPattern = added && /[*?]/.test(added) && !names.data.includes(added);
    if (texts.length > 1 && (isPattern || isGlob(value)))
      return setError(`Give either names or one pattern. To use ${added}, remove the rest.`);
    setError(undefined);
    onChange(isPattern ? { glob: added } : texts.length > 1 ? texts : texts[0]);
  };
  return (
    <TagsInput
      {...input}
      {...names}
      flex="1 1 200px"
      miw={0}
      placeholder={shown.length > 0 ? undefined : 'Any. * is a wildcard'}
      // Names may hold commas, and may differ only in letter case.
      splitChars={[]}
      isDuplicate={(text, texts) => texts.includes(text)}
      value={shown}
      error={error}
      onChange={change}
    />
  );
}

interface Props {
  value: Selection;
  onChange: (value: Selection) => void;
}

/** Chooses series by metric and tags. */
export function SelectionInput({ value, onChange }: Props) {
  const { metric } = value;
  const tags = new Map(Object.entries(value.tags ?? {}));
  // A selection cannot hold a tag that has no value yet.
  const [added, setAdded] = useState<string>();
  const shown = [...new Set([...tags.keys(), ...(added ? [added] : [])])];
  const unused = useNames('tags', { ...value, exact: undefined });

  const withTag = (name: string, matcher?: Matcher): Selection => {
    const next = new Map(tags);
    if (matcher) next.set(name, matcher);
    else next.delete(name);
    return { ...value, tags: next.size > 0 ? Object.fromEntries(next) : undefined };
  };
  return (
    <Group gap="xs" align="flex-end">
      <MatcherInput
        label="Metric"
        path="metrics"
        among={{ tags: value.tags }}
        value={metric}
        onChange={(chosen) => onChange({ ...value, metric: chosen })}
      />
      {shown.map((name) => (
        <MatcherInput
          key={name}
          label={name}
          path={`tags/${encodeURIComponent(name)}`}
          among={{ ...withTag(name), exact: undefined }}
          autoFocus={name === added}
          value={tags.get(name)}
          onChange={(chosen) => onChange(withTag(name, chosen))}
        />
      ))}
      {value.exact && (
        <Checkbox
          label="No other tags"
          py={8}
          checked
          onChange={() => onChange({ ...value, exact: undefined })}
        />
      )}
      <Select
        {...unused}
        key={added}
        aria-label="Narrow by a tag"
        placeholder="Narrow by a tag"
        nothingFoundMessage="No other tags"
        w={160}
        searchable
        data={unused.data.filter((name) => !shown.includes(name))}
        value={null}
        onChange={(name) => {
          setAdded(name ?? undefined);
          unused.onSearchChange('');
        }}
      />
    </Group>
  );
}
