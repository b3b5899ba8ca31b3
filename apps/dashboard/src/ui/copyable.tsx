import { Box, Button, Code, CopyButton } from '@mantine/core';

export function Copyable({ text, label }: { text: string; label: string }) {
  return (
    <Box pos="relative">
      <Code block tabIndex={0} role="group" aria-label={label} pr={80} py="sm">
        {text}
      </Code>
      {/* Browsers have no clipboard API on plain HTTP, other than on this machine. */}
      {isSecureContext && (
        <CopyButton value={text}>
          {({ copied, copy }) => (
            <Button
              variant="default"
              size="compact-xs"
              pos="absolute"
              top={10}
              right={10}
              onClick={copy}
            >
              {copied ? 'Copied' : 'Copy'}
            </Button>
          )}
        </CopyButton>
      )}
    </Box>
  );
}
