// Talks to the server. Addresses are relative, so the page works wherever it is mounted.

export const token = new URLSearchParams(location.search).get("token");

/** Fires "lost" when a request gets no answer. */
export const connection = new EventTarget();

/** Parameters as text. A list repeats its name, and empty values are left out. */
export function encode(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().filter((value) => value != null && value !== "").map((value) => [name, value]),
  );
  return String(new URLSearchParams(pairs)).replace(/%2C|%3A/g, decodeURIComponent);
}

const address = (path, parameters) => `api/${path}?${encode({ ...parameters, token })}`;

/** An error has the `status` of the refusal, if the server gave one. */
export async function ask(path, parameters = {}, options = {}) {
  let response;
  try {
    response = await fetch(address(path, parameters), options);
  } catch (error) {
    if (options.signal?.aborted) throw error;
    connection.dispatchEvent(new Event("lost"));
    throw new Error("the server is not answering");
  }
  if (response.ok) return response.json();
  const { detail = "the server could not answer" } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const imagePath = (key) => `images/${encodeURIComponent(key)}`;

export const thumbnail = ({ key, version }, size) =>
  address(`${imagePath(key)}/thumbnail`, { size, version });

/** A line of requests in which each drops the one before, whose handlers then never run. */
export class Latest {
  #current;

  drop() {
    this.#current?.abort();
  }

  async ask(path, parameters, use, fail = () => {}) {
    this.drop();
    const { signal } = (this.#current = new AbortController());
    const handle = await ask(path, parameters, { signal }).then(
      (answer) => () => use(answer),
      (error) => () => fail(error),
    );
    if (!signal.aborted) handle();
  }
}
