// The copy of the library that this device keeps. The service worker does the keeping.

const DEFAULT_COUNT = 100;

export const offlineCount = () => Number(localStorage.getItem("offline-count") ?? DEFAULT_COUNT);

/** Browsers allow service workers only on https and on localhost. */
export const canWorkOffline = "serviceWorker" in navigator;

export async function updateCopy() {
  if (!canWorkOffline) return;
  await navigator.serviceWorker.register("/service-worker.js").catch(() => {});
  (await navigator.serviceWorker.ready).active.postMessage({ count: offlineCount() });
}

export async function clearCopy() {
  if (canWorkOffline) await caches.delete("library");
}
