// Turns failed health checks into sensor-fault alerts.
import { type Check, DAY } from '#domain';
import { type Changes, newEpisode } from './changes.js';
import { type Findings, HEALTHY } from './evidence/health.js';
import type { Member, MemberState } from './member.js';
import type { Settings } from './rule/settings.js';

const CONDITIONS: Record<Check, string> = {
  sentinel: 'reporting an error code',
  impossible: 'reading an impossible value',
  range: 'out of range',
  'flat-line': 'frozen',
  erratic: 'erratic',
  drift: 'drifting',
};
const CHECKS = Object.keys(CONDITIONS) as Check[];
const GOOD_READINGS = 3;
/** A fault that came back within a day must stay away this many readings, or it would flap. */
const GOOD_READINGS_AFTER_RELAPSE = 48;

function isAnyFiring(faults: MemberState['faults']): boolean {
  for (const check in faults) if (faults[check as Check]!.episode.state === 'firing') return true;
  return false;
}

export function trackFaults(
  member: Member,
  { severity }: Settings,
  findings: Findings,
  t: number,
  value: number,
  changes: Changes,
): void {
  const { faults } = member.state;
  if (findings === HEALTHY && !isAnyFiring(faults)) return;
  const isMeasurement = !findings.sentinel && !findings.impossible;
  for (const check of CHECKS) {
    const reason = findings[check];
    const fault = faults[check];
    if (fault?.episode.state === 'firing') {
      // A missing reading is no sign of recovery.
      if (reason) fault.passed = 0;
      else if (
        isMeasurement &&
        ++fault.passed >= (fault.isRecurring ? GOOD_READINGS_AFTER_RELAPSE : GOOD_READINGS)
      ) {
        changes.update(member.series, fault.episode, { state: 'resolved', endedAt: t });
      }
    } else if (reason) {
      const episode = newEpisode({
        condition: CONDITIONS[check],
        severity,
        startedAt: t,
        value,
        check,
      });
      faults[check] = {
        episode,
        passed: 0,
        isRecurring: t - (fault?.episode.endedAt ?? -Infinity) < DAY,
      };
      changes.update(member.series, episode, {
        state: 'firing',
        verdict: 'sensor-fault',
        verified: true,
        reasons: [reason],
      });
    }
  }
}
