const SEND_TIMEOUT_MS = 60_000;
const MAX_CACHED_TURNS = 30;
const HIDE_HISTORY_DELAY_MS = 1000;
/** After a long idle time, the poll interval is this fraction of that time, up to the maximum below. */
const LONG_IDLE_DELAY_RATIO = 1 / 40;
const MAX_POLL_DELAY_MS = { open: 60_000, closed: 600_000 };
/** A hidden tab stops polling for a pending turn after this time. */
const HIDDEN_POLL_TIMEOUT_MS = 600_000;
const FILE_FAILURE_LABELS = { 400: "file_unsupported", 413: "file_too_large", 429: "too_many_files" };
const PERMANENT_FAILURES = ["file_too_large", "file_unsupported"];

const getOlderPageCursors = ({ anchor, older: olderSequence }) =>
  olderSequence ? [{ anchor, before: olderSequence }] : [];
/** Return `turn` without chips or a picker, because a conversation ended by account linking is read-only. */
const removeChoices = (turn) => ({
  ...turn,
  reply: turn.reply.map((message) => ({ ...message, chips: [], picker: null })),
});

/** Return the text of an outbox item's bubble. That of a file is its name and its caption. */
const getOutboxItemText = ({ shown, content }) => (content.file && content.text ? `${shown}\n${content.text}` : shown);

/** Stop sending the outbox `item`. If a request for it got no response, its status must be checked. */
function markUnsent(item) {
  item.failed ??= item.mayHaveArrived ? "unconfirmed" : "not_sent";
}

/** One tab's replica of the conversation. The server's snapshot overwrites it, and it is never sent to the server. */
class Conversation {
  /** "connecting", "live", "offline", or after a rejection "unavailable", "origin_refused" or "signed_out". */
  connectionState = "connecting";
  anchor = null;
  turns = [];
  accepted = [];
  /** The messages that the server has not yet accepted, in send order. Items are persisted in sessionStorage. */
  outbox = [];
  /** Cursors of unloaded snapshots: this conversation's older turns, then the phone conversation before linking. */
  olderPageCursors = [];
  avatar = null;
  /** The language in which the agent replies, or null until it is known. */
  language = null;
  /** The sequence number of the last turn that this replica has applied. */
  sequence = 0;
  isAgentPaused = false;
  /** The person has an upcoming booking, which a new anonymous conversation could not change. */
  hasBooking = false;
  readMarker;
  /** Selects the shorter poll intervals. */
  isPanelOpen = false;
  /** False before the first `startPolling` and after `reset`. The poll loop then makes no requests. */
  isActive = false;
  /** The history must not be displayed, because the account that it belongs to may have signed out. */
  isHistoryHidden = false;

  #session;
  #onChange;
  #onDiscard;
  #isLoopRunning = false;
  #pendingAccountChecks = 0;
  #lastActivityAt = Date.now();
  #failureCount = 0;
  #endWait = () => {};
  #isPollRequested = false;
  #timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  #tabChannel = new BroadcastChannel(`turnline:${AGENT.id}`);

  /**
   * `onChange(newTurns)` is called after each state change, and `onDiscard` when the previous user's data must be
   * removed from the page.
   */
  constructor(session, onChange, onDiscard) {
    this.#session = session;
    this.#onChange = onChange;
    this.#onDiscard = onDiscard;
    this.readMarker = new ReadMarker(session.isAnonymous);
    if (session.isAnonymous) this.language = deviceStorage.get("language");
    this.#tabChannel.onmessage = ({ data }) => {
      if (data === "reset") this.isActive = false;
      if (data === "reset" || (data === "forgotten" && session.isAnonymous)) this.#discardUser();
      this.requestPoll();
    };
    document.addEventListener("visibilitychange", () => this.requestAccountCheck());
    addEventListener("focus", () => this.requestAccountCheck());
    addEventListener("online", () => this.requestPoll());
  }

  get isTurnPending() {
    return this.accepted.length > 0 || (this.anchor !== null && this.sequence === 0);
  }

  /** The outbox items that may be displayed. An account's stored items wait until the site has confirmed the account. */
  get unsentItems() {
    return this.outbox.filter((item) => item.anchor === this.anchor || this.#session.isAnonymous);
  }

  /** Queue a message. `content` is {text}, {choice} or {file, text}, and `displayText` is its bubble's text. */
  sendMessage(content, displayText, failed) {
    const requestId = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const { anchor, sequence: seen } = this;
    this.outbox.push({ requestId, content, shown: displayText, anchor, seen, since: Date.now(), failed });
    this.readMarker.recordSend();
    this.#handleOutboxChange();
  }

  async sendFile(selectedFile, caption) {
    const { anchor } = this;
    const file = await encodeFile(selectedFile, AGENT.maxUploadBytes);
    if (anchor && anchor !== this.anchor) return; // The user changed while the file was being read.
    this.sendMessage({ file, text: caption || undefined }, selectedFile.name, file ? undefined : "file_too_large");
  }

  /** Remove and return the captions of the files that were rejected and cannot be retried. */
  takeRejectedCaptions() {
    const items = this.outbox.filter((item) => PERMANENT_FAILURES.includes(item.failed) && item.content.text);
    const captions = items.map((item) => item.content.text);
    for (const item of items) delete item.content.text;
    return captions;
  }

  retryMessage(item) {
    Object.assign(item, { failed: null, since: Date.now() });
    this.#handleOutboxChange();
  }

  async interruptTurns() {
    // Newest first: interrupting the oldest turn first would let the next one start.
    for (const { turn } of [...this.accepted].reverse()) {
      await this.#session.sendIntent({ type: "interrupt", anchor: this.anchor, turn }).catch(() => {});
    }
    this.requestPoll();
  }

  async loadOlderTurns() {
    const { olderPageCursors } = this;
    const page = await this.#session.sendIntent({ type: "snapshot", ...olderPageCursors[0] }).catch(() => null);
    if (!page || olderPageCursors !== this.olderPageCursors) return;
    this.olderPageCursors = [...getOlderPageCursors(page), ...olderPageCursors.slice(1)];
    if (page.anchor === this.anchor) this.turns = [...page.turns, ...this.turns];
    else this.turns = [...page.turns.map(removeChoices), ...this.turns].sort((a, b) => new Date(a.at) - new Date(b.at));
    this.#onChange([]);
  }

  /** Start polling, or resume it after a reset. */
  startPolling() {
    this.isActive = true;
    if (this.#isLoopRunning) this.requestAccountCheck();
    else this.#runPollLoop();
    this.#isLoopRunning = true;
  }

  /** Discard the user in every tab and start a new conversation. `tabMessage` is broadcast to the other tabs. */
  forgetUser(tabMessage = "forgotten") {
    for (const name of ["visitor", "messages", "language", "hasBooking"]) deviceStorage.set(name, null);
    this.#tabChannel.postMessage(tabMessage);
    this.#discardUser();
    this.requestPoll();
  }

  /** Discard the user in every tab, and make no request until `startPolling`: the sign-out may be in flight. */
  reset() {
    this.isActive = false;
    this.forgetUser("reset");
  }

  /** Block sending until the site's backend confirms the account. A hidden page checks when it becomes visible. */
  requestAccountCheck() {
    if (!this.#session.isAnonymous && this.anchor) {
      this.#pendingAccountChecks += 1;
      if (document.hidden) this.#updateHistoryVisibility();
      else setTimeout(() => this.#updateHistoryVisibility(), HIDE_HISTORY_DELAY_MS);
    }
    this.requestPoll();
  }

  /** Poll immediately, and reset the poll interval to its minimum. */
  requestPoll() {
    this.#lastActivityAt = Date.now();
    this.#isPollRequested = true;
    this.#endWait();
  }

  /** Run the poll loop. It makes every request that updates this replica, so responses are applied in order. */
  async #runPollLoop() {
    this.#restoreFromStorage();
    for (;;) {
      let newTurns = [];
      this.#isPollRequested = false;
      try {
        if (this.#pendingAccountChecks && !document.hidden) await this.#checkAccount();
        if (!this.anchor) await this.#loadSnapshot();
        await this.#flushOutbox();
        await this.#resolveUnconfirmedItems();
        newTurns = await this.#fetchNewTurns();
        this.connectionState = "live";
        this.#failureCount = 0;
      } catch (error) {
        if (!(error instanceof SessionResetError)) this.#handlePollError(error);
      }
      this.#onChange(newTurns);
      do await this.#waitForNextPoll();
      while (!this.isActive);
    }
  }

  #restoreFromStorage() {
    const storedOutbox = tabStorage.get("unsent");
    // The account may have changed since these were stored, so they are sent only if their anchor matches.
    const isRestorable = (item) => item?.content && (item.anchor || this.#session.isAnonymous);
    this.outbox = Array.isArray(storedOutbox) ? storedOutbox.filter(isRestorable) : [];
    this.#expireOutboxItems();
    this.hasBooking = this.#session.isAnonymous && deviceStorage.get("hasBooking") === true;
    try {
      if (this.#session.isAnonymous) this.turns = [...deviceStorage.get("messages")];
      this.#onChange([]);
    } catch {
      this.turns = [];
    }
  }

  #updateHistoryVisibility() {
    this.isHistoryHidden = this.#pendingAccountChecks > 0;
    this.#onChange([]);
  }

  /** Fetch a new session from the site, and discard the conversation if that session's account has another anchor. */
  async #checkAccount() {
    const requestCount = this.#pendingAccountChecks;
    this.#session.discardGrant();
    const anchor = await this.#openAnchor();
    this.#pendingAccountChecks -= requestCount;
    if (anchor !== this.anchor) this.#discardUser();
    this.isHistoryHidden &&= this.#pendingAccountChecks > 0;
  }

  async #openAnchor() {
    return (await this.#session.sendIntent({ type: "open", language: findPreferredLanguage() })).anchor;
  }

  async #loadSnapshot() {
    const anchor = await this.#openAnchor();
    const snapshot = await this.#session.sendIntent({ type: "snapshot", anchor });
    this.anchor = anchor;
    this.outbox = this.outbox.filter((item) => (item.anchor ??= anchor) === anchor);
    this.#saveOutbox();
    this.olderPageCursors = [
      ...getOlderPageCursors(snapshot),
      ...(snapshot.earlierAnchor ? [{ anchor: snapshot.earlierAnchor }] : []),
    ];
    this.turns = [];
    this.#applyPage(snapshot);
    this.#cacheTurns();
  }

  async #flushOutbox() {
    this.#expireOutboxItems();
    for (let item; (item = this.outbox.find((candidate) => !candidate.failed)); this.#saveOutbox()) {
      if (this.#pendingAccountChecks && !document.hidden) return;
      item.mayHaveArrived = true;
      this.#saveOutbox();
      try {
        const intent = { type: "send", anchor: this.anchor, requestId: item.requestId, timeZone: this.#timeZone };
        const seen = item.anchor === this.anchor ? item.seen : 0;
        const { turn, status } = await this.#session.sendIntent({ ...intent, seen, ...item.content });
        this.outbox = this.outbox.filter((candidate) => candidate !== item);
        if (status === "accepted") this.accepted.push({ turn, text: getOutboxItemText(item) });
        this.#tabChannel.postMessage("sent");
      } catch (error) {
        if (![400, 409, 413, 429].includes(error.status)) throw error;
        item.mayHaveArrived = false; // The server never rejects a repeat of a request that it accepted.
        // A device can report a zone that is not an IANA name, such as "Etc/Unknown". The send is repeated without it.
        if (this.#timeZone && error.message.includes("timeZone")) this.#timeZone = undefined;
        else if (item.content.file) item.failed = FILE_FAILURE_LABELS[error.status] ?? "not_sent";
        else item.failed = error.status === 429 ? "too_fast" : "not_sent";
      }
    }
  }

  /** Ask whether each timed-out send arrived, without repeating it. */
  async #resolveUnconfirmedItems() {
    for (const item of this.outbox.filter((candidate) => candidate.failed === "unconfirmed")) {
      const intent = { type: "status", anchor: this.anchor, requestId: item.requestId };
      const { turn, status } = await this.#session.sendIntent(intent);
      if (status !== "unknown") this.outbox = this.outbox.filter((candidate) => candidate !== item);
      else if (item.failed) Object.assign(item, { turn, failed: "not_sent" });
      this.#saveOutbox();
    }
  }

  async #fetchNewTurns() {
    const newTurns = [];
    for (let hasMore = true; hasMore;) {
      const page = await this.#session.sendIntent({ type: "events", anchor: this.anchor, after: this.sequence });
      this.#applyPage(page);
      newTurns.push(...page.turns);
      hasMore = page.more;
    }
    if (newTurns.length) this.#cacheTurns();
    return newTurns;
  }

  #applyPage(page) {
    if (page.turns.length) this.#lastActivityAt = Date.now();
    this.turns.push(...page.turns);
    this.sequence = page.sequence;
    this.accepted = page.accepted;
    this.avatar = page.avatar;
    this.language = page.language;
    this.isAgentPaused = page.paused;
    this.hasBooking = page.hasBooking;
    // A request that was still in transit at its status check can arrive later.
    const turnIds = new Set([...page.turns, ...page.accepted].map(({ turn }) => turn));
    if (!this.outbox.some((item) => turnIds.has(item.turn))) return;
    this.outbox = this.outbox.filter((item) => !turnIds.has(item.turn));
    this.#saveOutbox();
  }

  #cacheTurns() {
    if (!this.#session.isAnonymous) return;
    deviceStorage.set("messages", this.turns.slice(-MAX_CACHED_TURNS));
    deviceStorage.set("language", this.language);
    deviceStorage.set("hasBooking", this.hasBooking);
  }

  #handlePollError(error) {
    this.#failureCount += 1;
    this.#expireOutboxItems();
    // The conversation was erased, or another account has signed in.
    const isAnchorInvalid = this.anchor && [400, 404].includes(error.status);
    const isPermanent =
      error instanceof RequestRejectedError && !isAnchorInvalid && !(error.status === 429 && this.anchor);
    const hasAccountData = !this.#session.isAnonymous && (this.anchor || this.outbox.some((item) => item.anchor));
    if (hasAccountData && (isAnchorInvalid || isPermanent) && error.status !== 429) {
      this.#discardUser();
    } else if (isAnchorInvalid) {
      this.#clearHistory();
      // Unsent text is sent to the next conversation only if the user retries it.
      this.outbox = this.outbox.filter((item) => item.content.text);
      for (const item of this.outbox) Object.assign(item, { anchor: null, failed: "not_sent" });
    }
    if (isPermanent) {
      console.warn(`Turnline: ${error.message}`);
      for (const item of this.outbox) markUnsent(item);
      this.connectionState = this.#getRejectionState(error);
    } else {
      this.connectionState = isAnchorInvalid ? "connecting" : "offline";
    }
    this.#saveOutbox();
  }

  #getRejectionState(error) {
    if (error instanceof SignedOutError) return "signed_out";
    return this.#session.isAnonymous && error.status === 403 ? "origin_refused" : "unavailable";
  }

  /**
   * Mark outbox items older than SEND_TIMEOUT_MS as failed. A late message could be taken as the answer to a question
   * that the user never saw.
   */
  #expireOutboxItems() {
    for (const item of this.outbox) if (Date.now() - item.since > SEND_TIMEOUT_MS) markUnsent(item);
  }

  #clearHistory() {
    Object.assign(this, { anchor: null, turns: [], accepted: [], olderPageCursors: [], avatar: null, language: null });
    Object.assign(this, { isAgentPaused: false, hasBooking: false });
    this.readMarker.clear();
  }

  /** Remove this tab's session, history and unsent messages. */
  #discardUser() {
    this.#session.reset();
    this.#clearHistory();
    this.outbox = [];
    tabStorage.set("unsent", null);
    this.#pendingAccountChecks = 0;
    this.isHistoryHidden = false;
    this.#onDiscard();
    this.#onChange([]);
  }

  /** Persist the outbox without its files, which would exceed the storage quota. */
  #saveOutbox() {
    tabStorage.set(
      "unsent",
      this.outbox.filter((item) => !("file" in item.content)),
    );
  }

  #handleOutboxChange() {
    this.#saveOutbox();
    this.#onChange([]);
    this.requestPoll();
  }

  /**
   * Resolve when the next poll is due or `requestPoll` is called. Every poll is a billed request, so the interval grows
   * with idle time, and an idle hidden tab does not poll.
   */
  #waitForNextPoll() {
    const idleMs = Date.now() - this.#lastActivityAt;
    let delayMs = Math.min(Math.max(idleMs / 8, this.isPanelOpen ? 2000 : 10_000), this.isPanelOpen ? 15_000 : 60_000);
    if (this.isTurnPending) delayMs = Math.min(150 + idleMs / 6, 5000);
    const maxDelayMs = MAX_POLL_DELAY_MS[this.isPanelOpen ? "open" : "closed"];
    delayMs = Math.max(delayMs, Math.min(idleMs * LONG_IDLE_DELAY_RATIO, maxDelayMs));
    if (this.#failureCount)
      delayMs = Math.min(250 * 2 ** this.#failureCount, this.connectionState === "offline" ? 5000 : 60_000);
    const isAwaitingTurn = this.isTurnPending && idleMs < HIDDEN_POLL_TIMEOUT_MS;
    const shouldPoll = !document.hidden || isAwaitingTurn || this.outbox.some((item) => !item.failed);
    return new Promise((resolve) => {
      if (this.#isPollRequested && this.isActive) return resolve();
      this.#endWait = resolve;
      if (shouldPoll && this.isActive) setTimeout(resolve, delayMs);
    });
  }
}
