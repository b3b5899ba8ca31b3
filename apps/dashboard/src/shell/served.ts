// What the server wrote into the page.
const meta = document.querySelector<HTMLMetaElement>('meta[name=stillwell]');

export const STYLE_NONCE = meta?.nonce ?? '';
/** A Faro collector that the operator named. */
export const OTHER_COLLECTOR = meta?.content || undefined;

// Where the scroll lock behind Mantine's dialogs looks for it.
Object.assign(window, { __webpack_nonce__: STYLE_NONCE });
