import type { ImportReport, MappingOptions } from '#domain';
import { HEADERS, errorOf } from '../../api/client.js';

export type Options = Omit<MappingOptions, 'tags'> & { tag?: string[]; overwrite?: boolean };

const PREVIEW_BYTES = 8 * 1024 * 1024;
const TEXT_FILE = /\.(csv|tsv|txt|dat|lp|rdb|arff)$/i;

/** A preview is sent again for each answer, so of a long text it takes only the first lines. */
export const isPreviewPartial = ({ size, name }: File) =>
  size > 2 * PREVIEW_BYTES && TEXT_FILE.test(name);

export async function previewPartOf(file: File): Promise<Blob> {
  if (!isPreviewPartial(file)) return file;
  const bytes = new Uint8Array(await file.slice(0, PREVIEW_BYTES).arrayBuffer());
  const end = bytes.lastIndexOf(0x0a) + 1;
  // In UTF-16, a zero completes the line break.
  return end > 0 ? file.slice(0, bytes[end] === 0 && end % 2 === 1 ? end + 1 : end) : file;
}

/** `fetch` cannot tell how much it has sent. */
export function upload(
  path: 'imports' | 'imports/preview',
  body: Blob,
  options: Options,
  signal: AbortSignal,
  onProgress?: (share: number) => void,
): Promise<ImportReport> {
  const query = new URLSearchParams(
    Object.entries(options).flatMap(([name, value]) =>
      [value ?? []].flat().map((one) => [name, String(one)]),
    ),
  );
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open('POST', `/api/v1/${path}?${query}`);
    request.responseType = 'json';
    for (const [name, value] of Object.entries({
      ...HEADERS,
      'content-type': 'application/octet-stream',
    }))
      request.setRequestHeader(name, value);
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onloadend = () => {
      const { status } = request;
      if (signal.aborted) reject(new Error('Cancelled. Nothing was stored.'));
      else if (status >= 200 && status < 300) resolve(request.response as ImportReport);
      else reject(errorOf(status, request.response));
    };
    signal.addEventListener('abort', () => request.abort());
    request.send(body);
  });
}
