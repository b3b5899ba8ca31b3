// Remote write's messages, encoded by a general protobuf library.
import protobuf from 'protobufjs';
import type { Tags } from '#domain';

const WriteRequest = protobuf
  .parse(
    `syntax = "proto3";
     message WriteRequest { repeated TimeSeries timeseries = 1; repeated bytes metadata = 3; }
     message TimeSeries {
       repeated Label labels = 1; repeated Sample samples = 2;
       repeated bytes exemplars = 3; repeated bytes histograms = 4;
     }
     message Label { string name = 1; string value = 2; }
     message Sample { double value = 1; int64 timestamp = 2; }`,
  )
  .root.lookupType('WriteRequest');

export const timeSeries = (labels: Tags, ...samples: [t: number, v: number][]) => ({
  labels: Object.entries(labels).map(([name, value]) => ({ name, value })),
  samples: samples.map(([timestamp, value]) => ({ timestamp, value })),
});

/** Not yet compressed. */
export const encodeWriteRequest = (timeseries: object[], metadata: Buffer[] = []) =>
  Buffer.from(WriteRequest.encode({ timeseries, metadata }).finish());
