/** What only the command reads from the environment. The services' settings are in libs/platform. */
export const COMMAND_SETTINGS = {
  STILLWELL_DATA: {
    unset: 'See [operating](../operating.md#the-data-directory)',
    description: 'The data directory',
  },
  STILLWELL_MAP_WORKERS: {
    unset: '`1`',
    description: 'How many map workers `up` runs. Each can use one core',
  },
  STILLWELL_URL: {
    unset: "The data directory's server",
    description: 'The server that commands talk to',
  },
  STILLWELL_TOKEN: {
    unset: "The session of `stillwell login`, or the data directory's token",
    description: 'The token that commands send',
  },
  STILLWELL_BROKER_PASSWORD: {
    unset: 'None',
    description: 'The password of a [connector](agents.md#brokers) that is being added or edited',
  },
};
