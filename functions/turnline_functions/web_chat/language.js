/**
 * Return the language for a visitor who has not written yet. The page's `lang` comes first, then the browser's first
 * language that the agent has. Either is enough to select a translation, since a site often declares one `lang` only.
 */
function findPreferredLanguage() {
  const findSupported = (tags) =>
    tags.map((tag) => tag.toLowerCase().split(/[-_]/)[0]).find((code) => Object.hasOwn(AGENT.locales, code));
  const codes = [findSupported([document.documentElement.lang]), findSupported(navigator.languages)];
  return codes.find((code) => code && code !== AGENT.language) ?? AGENT.language;
}

/** The locale tag and the labels of the displayed language. */
let { locale, labels } = AGENT.locales[AGENT.language];

/** Set `locale` and `labels` to those of `language`, or of the preferred one. Return whether they changed. */
function selectLanguage(language) {
  const previousLocale = locale;
  ({ locale, labels } = AGENT.locales[Object.hasOwn(AGENT.locales, language) ? language : findPreferredLanguage()]);
  return locale !== previousLocale;
}
