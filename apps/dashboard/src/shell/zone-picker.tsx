import { useNavigate } from '@tanstack/react-router';
import { useZone } from '../ui/time.js';
import { ZoneSelect } from '../ui/zone-select.js';

export function ZonePicker() {
  const navigate = useNavigate();
  return (
    <ZoneSelect
      aria-label="Time zone of every time shown"
      size="xs"
      w={{ base: 140, xs: 190 }}
      value={useZone()}
      onChange={(tz) =>
        void navigate({
          to: '.',
          search: (old: object) => ({ ...old, tz: tz ?? undefined }),
          replace: true,
        })
      }
    />
  );
}
