/** One line that counts up on standard error, where a person is watching. */
export function progress(what: string): (done: number, total: number) => void {
  return (done, total) => {
    if (process.stderr.isTTY)
      process.stderr.write(done < total ? `\r${what}: ${done} of ${total}` : "\r\x1b[K");
  };
}
