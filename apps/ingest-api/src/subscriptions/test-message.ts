import type { News } from '#domain';

/** Shaped like real news, so that it tries the receiver's handling too. */
export function testMessage(author: string, nowMs: number): News {
  const alert = {
    id: 0,
    ruleId: null,
    rule: 'Stillwell test',
    metric: 'test',
    tags: { test: 'true' },
    condition: 'only a test',
    severity: 'info' as const,
    check: null,
    state: 'firing' as const,
    verdict: 'event' as const,
    verified: true,
    late: false,
    reasons: [`${author} asked for a test message`],
    value: 0,
    startedAt: nowMs,
    notifiedAt: nowMs,
    endedAt: null,
    acknowledged: null,
    overruled: null,
  };
  return {
    type: 'test',
    notices: [{ kind: 'firing', alert, incident: nowMs }],
    firing: 1,
    openIncidents: [],
  };
}
