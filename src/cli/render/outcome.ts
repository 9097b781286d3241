/** What a command did, kept apart from the advice on what to run next, which a round may follow by itself. */
export interface Outcome {
  text: string;
  next?: string;
}

export function outcomeAsText({ text, next }: Outcome, withNext: boolean = true): string {
  return next && withNext ? `${text}\nNext: ${next}` : text;
}
