import { TextInput, type TextInputProps } from '@mantine/core';

type Props<Value> = Omit<TextInputProps, 'value' | 'onChange'> & {
  value?: Value;
  onChange: (value: Value) => void;
};

/** Empty is NaN. It keeps its own text, as a half-typed `-` or `1.` is no number yet. */
export function NumberField({ value = NaN, onChange, ...input }: Props<number>) {
  return (
    <TextInput
      {...input}
      type="number"
      step="any"
      defaultValue={Number.isNaN(value) ? '' : value}
      onChange={({ target }) => onChange(target.valueAsNumber)}
    />
  );
}

/** Empty is undefined. */
export function TextField({ value = '', onChange, ...input }: Props<string | undefined>) {
  return (
    <TextInput
      {...input}
      autoComplete="off"
      value={value}
      onChange={({ target }) => onChange(target.value || undefined)}
    />
  );
}
