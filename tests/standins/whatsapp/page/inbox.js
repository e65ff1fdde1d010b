// Applies what the server delivers: to storage in one transaction, then to the models in memory.
/* global define, need */
define('Inbox', 'never', () => {
  const storage = need('Storage');
  const chats = need('Chats');
  const { Chat, Msg } = need('WAWebCollections');
  let queue = Promise.resolve();

  class Batch {
    shown = [];
    chatRows = new Map();
    endInHistory = new Set();

    constructor(tables, nextRowId) {
      this.tables = tables;
      this.nextRowId = nextRowId;
    }

    async chat({ chat, people = [] }) {
      for (const person of people) {
        this.tables.contact.put(person);
        this.shown.push(() => chats.learn(person));
      }
      if (!chat) return undefined;
      if (!this.chatRows.has(chat.id)) {
        const stored = await storage.result(this.tables.chat.get(chat.id));
        this.chatRows.set(chat.id, stored ?? { unreadCount: 0 });
      }
      const row = Object.assign(this.chatRows.get(chat.id), chat);
      this.shown.push(() => chats.upsert(chat));
      return row;
    }

    async message(stanza) {
      const { data, placeFromEnd } = stanza;
      const chatRow = await this.chat(stanza);
      const [stored, replaced] = await Promise.all([
        storage.findRow(this.tables, data.id),
        storage.result(this.tables.message.index('target').getKey(data.id)),
      ]);
      if (stored || replaced) return;
      const isHistory = placeFromEnd !== undefined;
      const rowId = isHistory ? storage.LAST_HISTORY_ROW - placeFromEnd : this.nextRowId++;
      const row = { ...storage.flatten(data), rowId };
      this.tables.message.add(isHistory ? { ...row, isMdHistoryMsg: true } : row);
      if (data.viewMode === 'HIDDEN' || (isHistory && rowId < chatRow.lastRowId)) return;
      chatRow.lastRowId = rowId;
      chatRow.t = Math.max(chatRow.t ?? 0, data.t);
      if (isHistory) {
        this.endInHistory.add(chatRow);
        return;
      }
      if (data.id.startsWith('false')) chatRow.unreadCount += 1;
      // A live model has no rowId: only the stored row does.
      this.show(chatRow, { ...storage.revive(data), isNewMsg: true });
    }

    /** A reaction is no message row: its table keeps one for each message and sender. */
    reaction({ row }) {
      this.tables.reactions.put({ ...row, id: [row.parentMsgKey, row.senderUserJid] });
      const bridge = need('WAWebMsgReactionsBridge');
      const hasReaction = row.reactionText !== '';
      this.shown.push(() => bridge.updateHasReactionInParent(row.parentMsgKey, hasReaction));
    }

    show({ id, t, unreadCount }, data) {
      this.shown.push(() => {
        Chat.get(id).msgs.add(chats.modelOf(data));
        Chat.get(id).set({ t, unreadCount });
      });
    }

    async finish() {
      for (const row of this.chatRows.values()) this.tables.chat.put(row);
      const showLast = async (chatRow) => {
        const last = await storage.result(this.tables.message.get(chatRow.lastRowId));
        this.show(chatRow, storage.revive(last));
      };
      await Promise.all([...this.endInHistory].map(showLast));
      return this.shown;
    }

    /** Edits, revokes, late decryption and acks all rewrite a row in place. Null clears a field. */
    async change({ key, changes }) {
      const row = await storage.findRow(this.tables, key);
      if (!row) return;
      const entries = Object.entries(changes).map(([field, value]) => [field, value ?? undefined]);
      const values = Object.fromEntries(entries);
      this.tables.message.put({ ...row, ...values });
      this.shown.push(() => Msg.get(key)?.set(storage.revive(values)));
    }
  }

  async function apply(stanzas) {
    const shown = await storage.write(async (tables) => {
      const batch = new Batch(tables, await storage.nextRowId(tables));
      for (const stanza of stanzas) await batch[stanza.kind](stanza);
      return batch.finish();
    });
    for (const show of shown) show();
  }

  return { take: (stanzas) => (queue = queue.then(() => apply(stanzas))), drained: () => queue };
});

// The page calls this for every reaction, but a message changes only with its first and last.
define('WAWebMsgReactionsBridge', 'main', () => ({
  async updateHasReactionInParent(key, hasReaction) {
    need('WAWebCollections').Msg.get(key)?.set({ hasReaction });
  },
}));

define('WAWebGetMessageCache', 'main', () => ({
  getMessageCache: () => ({ checkpointQueueWait: () => need('Inbox').drained() }),
}));
