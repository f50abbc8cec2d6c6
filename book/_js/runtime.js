// One worker for the page, which takes requests in turn and is replaced whenever it is stopped.
const GRACE_SECONDS = 3;

let worker = null;
let queue = Promise.resolve();

export function warmUp() {
  worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
}

// Resolves with Python's reply, or rejects with an Error whose message is for the reader.
export function ask(request, { signal, onStart } = {}) {
  const stopped = new Promise((_, reject) => {
    signal?.addEventListener("abort", () => reject(new Error("Stopped. Your code is kept.")));
  });
  const turn = queue.then(() => (signal?.aborted ? stopped : send(request, stopped, onStart)));
  queue = turn.catch(() => {});
  return Promise.race([turn, stopped]);
}

async function send(request, stopped, onStart) {
  warmUp();
  let overdue;
  const answered = new Promise((resolve, reject) => {
    const fail = (message) => reject(new Error(message));
    worker.onerror = () => fail("Python could not be started in this browser.");
    worker.onmessage = ({ data }) => {
      clearTimeout(overdue);
      if (data.reply) return resolve(data.reply);
      if (data.failure) return fail(data.failure);
      onStart?.();
      // Python interrupts a cell itself. This is for code that swallows the interrupt.
      const message = `Stopped at the time limit of ${data.limit} s. Is there a loop that never ends?`;
      overdue = setTimeout(() => fail(message), 1000 * (data.limit + GRACE_SECONDS));
    };
    worker.postMessage(request);
  });
  try {
    return await Promise.race([answered, stopped]);
  } catch (error) {
    worker.terminate();
    worker = null;
    throw error;
  } finally {
    clearTimeout(overdue);
  }
}
