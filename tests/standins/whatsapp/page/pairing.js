// Linking: the rotating QR, the pairing code and the passkey stage.
/* global define, need */
define('Pairing', 'never', () => {
  const { Socket } = need('WAWebSocketModel');
  const { Conn } = need('WAWebConnModel');
  const { encodeB64 } = need('WABase64');
  const newKey = () => crypto.getRandomValues(new Uint8Array(32)).buffer;
  const [noiseKey, identityKey] = [newKey(), newKey()];
  let secret = encodeB64(newKey());
  const app = document.getElementById('app');
  let timer;

  /** Without a secret, what the phone scans leads to no link. */
  function qrText() {
    const parts = [Conn.ref, encodeB64(noiseKey), encodeB64(identityKey), secret, 1];
    return secret && `https://wa.me/settings/linked_devices#${parts.join(',')}`;
  }

  /** The QR on the page is not redrawn. */
  function setSecret(isWanted) {
    secret = isWanted ? encodeB64(newKey()) : null;
    need('Wire').tell('qr', { text: qrText() });
  }

  function stop() {
    clearTimeout(timer);
    app.replaceChildren();
  }

  function rotate([ref, ...later], lifeMs) {
    stop();
    if (!ref) {
      Socket.state = 'UNPAIRED_IDLE';
      need('Wire').tell('qr', { text: null });
      return;
    }
    Conn.ref = ref;
    const text = qrText();
    Socket.state = 'UNPAIRED';
    if (need('Settings').qrInPage) {
      app.appendChild(document.createElement('div')).dataset.ref = text;
    }
    need('Wire').tell('qr', { text });
    timer = setTimeout(rotate, lifeMs, later, need('Settings').qrMs[1]);
  }

  return { noiseKey, identityKey, secret: () => secret, setSecret, rotate, stop };
});

define('WAWebConnModel', 'boot', () => ({ Conn: new (need('Models').model('ref'))() }));

define('WABase64', 'boot', () => ({
  encodeB64: (bytes) => btoa(String.fromCharCode(...new Uint8Array(bytes))),
}));

define('WAWebCompanionRegClientUtils', 'boot', () => ({ DEVICE_PLATFORM: '1' }));

define('WAWebUserPrefsInfoStore', 'boot', () => ({
  waNoiseInfo: { get: async () => ({ staticKeyPair: { pubKey: need('Pairing').noiseKey } }) },
}));

define('WAWebSignalStoreApi', 'boot', () => ({
  waSignalStore: {
    getRegistrationInfo: async () => ({ identityKeyPair: { pubKey: need('Pairing').identityKey } }),
  },
}));

define('WAWebUserPrefsMultiDevice', 'boot', () => ({
  isRegistered: () => need('Link').read() !== null,
  getADVSecretKey: async () => need('Pairing').secret(),
}));

define('WAWebLaunchSocketUtils', 'boot', () => ({
  refreshQR() {
    if (!need('Link').read()) need('Wire').tell('hello', { token: null });
  },
}));

define('WAWebAltDeviceLinkingApi', 'boot', () => {
  let initialized = false;
  let type = 'QR_CODE';
  async function initialize(newType) {
    await Promise.resolve();
    type = newType;
    initialized = type === 'ALT_DEVICE_LINKING';
    need('Pairing').setSecret(!initialized);
  }
  return {
    getPairingType: () => type,
    setPairingType: (newType) => void (type = newType),
    initializeAltDeviceLinking: () => initialize('ALT_DEVICE_LINKING'),
    initializeQRLinking: () => initialize('QR_CODE'),
    async startAltLinkingFlow(phone) {
      if (!initialized) throw new Error('alt pairing: the flow was not initialized');
      initialized = false;
      const { code } = await need('Wire').ask('pairingCode', { phone });
      if (!code) throw need('Models').failure('CompanionHelloError', 'bad-request');
      return code;
    },
  };
});

// It moves on only after WebAuthn has succeeded, which no headless browser gets to.
define('WAWebShortcakeLinkingApi', 'boot', () => ({
  getShortcakeLinkingStage: () => 'NotStarted',
}));
