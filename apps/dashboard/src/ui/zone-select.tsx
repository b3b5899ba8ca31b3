import { Select, type SelectProps } from '@mantine/core';

const ZONES = ['UTC', ...Intl.supportedValuesOf('timeZone')];

export function ZoneSelect(props: Omit<SelectProps, 'data'>) {
  return (
    <Select
      searchable
      allowDeselect={false}
      limit={60}
      comboboxProps={{ width: 250, position: 'bottom-end' }}
      onFocus={(event) => event.currentTarget.select()}
      {...props}
      data={[...new Set(props.value ? [props.value, ...ZONES] : ZONES)]}
    />
  );
}
