/** The first part of each page's path. The server answers all of them with the same document. */
export const DASHBOARD_PAGES = [
  'sign-in',
  'alerts',
  'sources',
  'explore',
  'review',
  'rules',
  'import',
  'models',
  'jobs',
  'settings',
];

/** On each of the dashboard's requests. Without it, the session cookie can change nothing. */
export const DASHBOARD_HEADER = 'x-stillwell-dashboard';

/** The `app` tag of what the dashboard reports about itself. */
export const OWN_APP = 'stillwell';
