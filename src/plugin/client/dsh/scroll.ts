/** DSH follows a reply only for a reader who is at the end of the chat, where its own Send puts them. */
export function scrollToEnd(): void {
  const chat = document.querySelector('[data-conversation-scroll]')
  chat?.scrollTo({ top: chat.scrollHeight, behavior: 'instant' })
}
