// What the pages use of a browser that TypeScript's own declarations lack.
interface JSON {
  rawJSON(text: string): object;
}
