import { type CSSVariablesResolver, createTheme } from '@mantine/core';

const FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif';

export const theme = createTheme({
  fontFamily: FONT,
  primaryColor: 'cyan',
  // Lighter shades leave white text short of WCAG AA.
  primaryShade: 9,
  defaultRadius: 'md',
  respectReducedMotion: true,
  cursorType: 'pointer',
  colors: {
    // prettier-ignore
    dark: ['#dde3e8', '#c0c8cf', '#a0abb4', '#6c7883', '#36404a', '#2b343c', '#222a31', '#1a2026', '#14191e', '#0f1317'],
  },
  headings: {
    fontWeight: '600',
    sizes: { h1: { fontSize: '1.5rem' }, h2: { fontSize: '1.05rem' }, h3: { fontSize: '0.95rem' } },
  },
  components: {
    Badge: { defaultProps: { variant: 'light', tt: 'none', fw: 600, radius: 'sm' } },
    Modal: { defaultProps: { centered: true, closeButtonProps: { 'aria-label': 'Close' } } },
    Drawer: { defaultProps: { position: 'right', closeButtonProps: { 'aria-label': 'Close' } } },
    Notification: { defaultProps: { closeButtonProps: { 'aria-label': 'Dismiss' } } },
  },
});

/** Mantine's own muted and error text is too faint to read. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-cyan-filled-hover': '#095c6b',
    '--mantine-color-cyan-light-color': '#095c6b',
    '--mantine-color-dimmed': '#5a646e',
    '--mantine-color-placeholder': '#6b757f',
    '--mantine-color-error': '#c92a2a',
    '--mantine-color-orange-light-color': '#9c3508',
    '--mantine-color-yellow-light-color': '#7a4b00',
    '--mantine-color-green-light-color': '#1d6429',
    '--mantine-color-teal-light-color': '#066247',
    '--mantine-color-red-light-color': '#ad2121',
    '--page-background': '#f6f8f9',
  },
  dark: {
    '--mantine-color-cyan-filled-hover': '#095c6b',
    '--mantine-color-placeholder': '#8f9aa4',
    '--mantine-color-error': '#ff8787',
    '--page-background': 'var(--mantine-color-dark-8)',
  },
});
