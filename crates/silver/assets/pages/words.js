// What the review and the batch's page both show of a case.

/**
 * The messages that came before a case's own.
 * @param {{role: string, content: string}[]} history
 */
const earlierMessages = (history) => history.map(({ role, content }) => written(content, role === "user" ? "bubble.user" : "bubble"));
